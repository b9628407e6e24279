"""`python -m benchmarks.mutants JOURNAL` measures the share of bugs that `validate` catches.

A mutant is a client with one small change. If the default suite passes it, it is played on the hard
cases and on fresh random ones, to see whether it is wrong at all. Each fate goes into the JOURNAL
at once, so a run that is stopped goes on where it was. The exit status is 1 if the default suite
catches under 98% of the mutants that fail an ordinary case, and 3 if the time ran out first.
"""

import argparse
import ast
import json
import multiprocessing
import random
import resource
import signal
import sys
import time
from collections import Counter
from copy import deepcopy
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.clients import EXAMPLE, LITERAL, coroutine_source, judged, running
from exactdepth2.conformance import suite
from exactdepth2.conformance.selection import Choice, fresh_cases

SLOWDOWN, LEAST_SECONDS = 10, 2
"""A mutant has hung if a case takes it this many times as long as the client, and this long."""
MEMORY = 2**30
"""The bytes that a mutant may take, beyond those of this process."""
FRESH_CASES = 100
LENGTHS = (3, 8, 64, 1000)
"""A loop is cut short after this many turns, as a fixed array would cut it."""

FORK = multiprocessing.get_context("fork")

SWAPS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.LShift: [ast.RShift],
    ast.BitOr: [ast.BitAnd],
    ast.BitAnd: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Eq: [ast.NotEq],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
}
RENAMED = {"min": "max", "max": "min", "sum": "max", "prod": "sum", "exp": "exp2", "log": "log2"}
WRAPPERS = {
    "int": ["({} + 2**7) % 2**8 - 2**7", "({} + 2**15) % 2**16 - 2**15", "min({}, 2**63 - 1)"],
    "float": ["float(np.float32({}))"],
    "number": ["round({}, 3)"],
    "volume": ["max({}, 1e-9)", "(lambda v: v if v > 1e-9 else 1e-300)({})"],
    "exp": ["np.maximum({}, 1e-12)", "np.minimum({}, 1e12)"],
    "updated": ["np.clip({}, -30, 30)"],
    "combinations": ["[p for p in {} if p[-1] - p[0] < len(p) or len(p) == 2 == p[-1]]"],
}
"""By the name of the function called: limits that real code has."""


def expression(template, node):
    return ast.parse(template.format(f"({ast.unparse(node)})"), mode="eval").body


def changes(node):
    """(field, new value) for each small change to one node."""
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (("op", new()) for new in SWAPS.get(type(node.op), ()))
    if isinstance(node, ast.Compare):
        yield from (("ops", [new()]) for new in SWAPS.get(type(node.ops[0]), ()))
    if isinstance(node, ast.If | ast.IfExp):
        yield from (("test", ast.Constant(value)) for value in (True, False))
    if isinstance(node, ast.UnaryOp):
        yield "operand", ast.UnaryOp(node.op, node.operand)
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (("value", node.value + step) for step in (1, -1))
    if isinstance(node, ast.Constant) and node.value in ("0", "1"):
        yield "value", "10"[int(node.value)]
    for field in ("id", "attr"):
        if getattr(node, field, None) in RENAMED:
            yield field, RENAMED[getattr(node, field)]
    for field, child in ast.iter_fields(node):
        if isinstance(child, ast.Call):
            yield from ((field, new) for new in wrapped(child))
        elif isinstance(child, list):
            for i, item in enumerate(child):
                others = wrapped(item) if isinstance(item, ast.Call) else []
                if has_effect(item):
                    others.append(ast.Pass())
                yield from ((field, [*child[:i], new, *child[i + 1 :]]) for new in others)


def wrapped(call):
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    dropped = call.args[:1] if name == "abs" else []
    return dropped + [expression(template, call) for template in WRAPPERS.get(name, ())]


def has_effect(statement):
    """Whether leaving it out does more than leave a name undefined."""
    if isinstance(statement, ast.Assign):
        return not isinstance(statement.targets[0], ast.Name)
    is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return is_call or isinstance(statement, ast.AugAssign)


def loops(tree):
    return [i for i, n in enumerate(ast.walk(tree)) if isinstance(n, ast.For | ast.comprehension)]


def mutants(tree, longest):
    """Each one's changed line and source. `longest` is the most turns that each loop takes."""
    original, found = ast.unparse(tree).splitlines(), {}
    for position, node in enumerate(ast.walk(tree)):
        shorter = [k for k in LENGTHS if k < longest.get(position, 0)]
        cut = [("iter", expression(f"list({{}})[:{k}]", node.iter)) for k in shorter]
        for field, value in [*changes(node), *cut]:
            before = getattr(node, field)
            setattr(node, field, value)
            source = ast.unparse(tree)
            setattr(node, field, before)
            lines = enumerate(zip(original, source.splitlines(), strict=False), 1)
            for n, new in islice(((n, new) for n, (old, new) in lines if old != new), 1):
                found[f"{n}: {new.strip()}"] = source
    return found


def survey(tree, cases):
    """Play the client itself: the seconds for each case that it passes, and its loops' turns."""
    copy, longest, seconds = deepcopy(tree), Counter(), {}

    def counted(position, items):
        items = list(items)
        longest[position] = max(longest[position], len(items))
        return items

    nodes = list(ast.walk(copy))
    for position in loops(tree):
        nodes[position].iter = expression(f"COUNTED({position}, {{}})", nodes[position].iter)
    ask = running(ast.unparse(copy), COUNTED=counted)
    for case in cases:
        began = time.process_time()
        if judged([case], ask):
            seconds[case.id] = time.process_time() - began
        else:
            assert case.hazards, f"the client fails {case.id} before it is changed"
    return {"seconds": seconds, "loops": list(longest.items())}


def fate_if_missed(case):
    return "hard" if case.hazards else "missed" if "-random-" in case.id else "caught"


def play_on(source, cases, seconds, position):
    """Go up to the first miss, keeping the count in `position`. A hang ends this process."""
    most = psutil.Process().memory_info().vms + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    ask = running(source)
    for case in cases:
        signal.setitimer(signal.ITIMER_PROF, max(LEAST_SECONDS, SLOWDOWN * seconds[case.id]))
        if not judged([case], ask):
            return
        position.value += 1


def fate(source, cases, seconds):
    """A mutant runs in a copy of this process, since it may hang or crash inside a library."""
    position = FORK.RawValue("i")
    child = FORK.Process(target=play_on, args=(source, cases, seconds, position), daemon=True)
    child.start()
    child.join()
    if position.value == len(cases):
        return "harmless", ""
    return fate_if_missed(cases[position.value]), cases[position.value].id


def measure(journal, path, seed, size, deadline):
    """The fates of the sample, or None if the time ran out."""
    tree, key = ast.parse(coroutine_source(path)), f"{path.name}, seed {seed}"
    tree.body.pop()  # the call of main
    known = json.loads(journal.read_text()) if journal.exists() else {}
    ours = known.setdefault(key, {})

    def remembered(name, work):
        if name not in ours:
            ours[name] = work()
            draft = journal.with_name(journal.name + ".partial")
            draft.write_text(json.dumps(known, indent=1))
            draft.replace(journal)
        return ours[name]

    fresh = [case for case in islice(fresh_cases(seed, Choice()), FRESH_CASES) if not case.hazards]
    cases = [*map(suite.case, suite.ids()), *fresh]
    found = remembered("survey", lambda: survey(tree, cases))
    seconds, order = found["seconds"], ["caught", "missed", "hard"]
    cases = [case for case in cases if case.id in seconds]
    cases.sort(key=lambda case: (order.index(fate_if_missed(case)), seconds[case.id]))
    sample, fates = list(mutants(tree, dict(found["loops"])).items()), {}
    print(f"{path.name} has {len(sample)} mutants.")
    random.Random(seed).shuffle(sample)
    for line, source in sample[:size]:
        if line not in ours and time.monotonic() > deadline:
            return None
        fates[line] = tuple(remembered(line, lambda source=source: fate(source, cases, seconds)))
    return fates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("journal", type=Path)
    parser.add_argument("--client", choices=["literal", "example"], default="literal")
    parser.add_argument("--seed", type=int, default=0, help="of the sample and the fresh cases")
    parser.add_argument("--size", type=int, help="of the sample; by default, every mutant")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start none after this")
    given = parser.parse_args()
    path, deadline = (
        LITERAL if given.client == "literal" else EXAMPLE,
        time.monotonic() + given.seconds,
    )
    if (fates := measure(given.journal, path, given.seed, given.size, deadline)) is None:
        print("The time is up. Run this again to go on.")
        return 3
    for line, (name, miss) in sorted(fates.items(), key=lambda item: item[1]):
        if name != "caught":
            print(name, miss, line)
    counts = Counter(name for name, _ in fates.values())
    caught, fair = counts["caught"], counts["caught"] + counts["missed"]
    wrong = fair + counts["hard"]
    print(
        f"Of {len(fates)} mutants, {fair} fail an ordinary case, and the default suite catches "
        f"{caught} ({caught / fair:.1%}). {counts['hard']} more fail only a hard case; with them, "
        f"it catches {caught / wrong:.1%}."
    )
    return int(caught < 0.98 * fair)


if __name__ == "__main__":
    sys.exit(main())
