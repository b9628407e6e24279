"""`python -m benchmarks.mutants [JOURNAL]` measures the share of bugs that `validate` catches.

A mutant is the example client with one small change. If the default suite passes it, it is played
on the hard cases and on fresh random ones, to see whether it is wrong at all. A run takes about
twenty minutes, and with a JOURNAL file it can be stopped and resumed. The exit status is 1 if under
98% of the wrong mutants are caught by the default suite.
"""

import ast
import json
import multiprocessing
import signal
import sys
from collections import Counter
from copy import deepcopy
from functools import cache
from itertools import islice
from pathlib import Path

from benchmarks.clients import EXAMPLE, builders, case, coroutine_source, running
from exactdepth2.conformance.play import play
from exactdepth2.conformance.suite import fresh_cases
from exactdepth2.conformance.validation import Validation, check_blocks

SECONDS_PER_CASE = 10
FRESH_CASES = 160
LENGTHS = (3, 8, 64, 1000)
"""A loop is cut short after this many turns, as a fixed array would cut it."""

VOLUMES = {}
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
                others += [ast.Pass()] * has_effect(item)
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
    """(description, source). `longest` gives the most turns that each loop is known to take."""
    original = ast.unparse(tree).splitlines()
    for position, node in enumerate(ast.walk(tree)):
        shorter = [k for k in LENGTHS if k < longest.get(position, 0)]
        cut = [("iter", expression(f"list({{}})[:{k}]", node.iter)) for k in shorter]
        for field, value in [*changes(node), *cut]:
            copy = deepcopy(tree)
            setattr(next(islice(ast.walk(copy), position, None)), field, value)
            source = ast.unparse(copy)
            lines = enumerate(zip(original, source.splitlines(), strict=False), 1)
            if found := next(
                (f"{n}: {new.strip()}" for n, (old, new) in lines if old != new), None
            ):
                yield found, source


def longest_loops(tree):
    """Run the client with a counter in each loop."""
    copy, longest = deepcopy(tree), Counter()

    def counted(position, items):
        items = list(items)
        longest[position] = max(longest[position], len(items))
        return items

    nodes = list(ast.walk(copy))
    for position in loops(tree):
        nodes[position].iter = expression(f"COUNTED({position}, {{}})", nodes[position].iter)
    ask = running(ast.unparse(copy), COUNTED=counted)
    for _, each in trials():
        play(each, ask)
    return longest


@cache
def trials():
    """Each case, with the fate of a mutant that misses it first."""
    suite, ask = list(map(case, builders())), running(coroutine_source(EXAMPLE))
    hard = [each for each in suite if each.hazards and not is_missed(each, ask)]
    return [
        *(("caught", each) for each in suite if not each.hazards),
        *(("missed", each) for each in islice(fresh_cases(1), FRESH_CASES) if not each.hazards),
        *(("hard", each) for each in hard),
    ]


def is_missed(each, ask):
    """Whether `validate` would report the case. A hang ends this process."""
    signal.setitimer(signal.ITIMER_PROF, SECONDS_PER_CASE)
    report = Validation([play(each, ask)])
    check_blocks(report, ask)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return bool(report.other_errors) or not report.having("passed")


def remembering(volume):
    """Qhull takes most of the time, and most mutants ask it about the same blocks."""

    def remembered(vertices):
        key = vertices.shape, *vertices.flat
        size = VOLUMES.get(key) or volume(vertices)
        if size > 1e-8:  # so that it owes nothing to sliver_volume
            VOLUMES[key] = size
        return size

    return remembered


def volume_code(source):
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return [ast.dump(node) for node in functions if node.name in ("volume", "hull_volume")]


def play_on(source, position):
    """Go through `trials` up to the first miss, keeping the count in `position`."""
    if volume_code(source) == volume_code(coroutine_source(EXAMPLE)):
        source += "\nvolume = REMEMBERING(volume)"
    ask = running(source, REMEMBERING=remembering)
    while position.value < len(trials()) and not is_missed(trials()[position.value][1], ask):
        position.value += 1


def fate(source):
    """A mutant runs in a copy of this process, since it may hang or crash inside a library."""
    position = FORK.RawValue("i")
    child = FORK.Process(target=play_on, args=(source, position))
    child.start()
    child.join()
    if position.value == len(trials()):
        return "harmless", ""
    name, each = trials()[position.value]
    return name, each.id


def main(journal=None):
    known = json.loads(Path(journal).read_text()) if journal and Path(journal).exists() else {}

    def remembered(key, work):
        if key not in known:
            known[key] = work()
            if journal:
                Path(journal).write_text(json.dumps(known, indent=1))
        return known[key]

    tree = ast.parse(coroutine_source(EXAMPLE))
    tree.body.pop()  # the call of main
    longest = dict(remembered("loops", lambda: list(longest_loops(tree).items())))
    position, counts = FORK.RawValue("i"), Counter()
    play_on(ast.unparse(tree), position)
    assert position.value == len(trials()), "the client fails before it is changed"
    for description, source in dict(mutants(tree, longest)).items():
        name, miss = remembered(description, lambda source=source: fate(source))
        counts[name] += 1
        if name != "caught":
            print(f"{name} {miss} {description}", flush=True)
    wrong = counts.total() - counts["harmless"]
    print(
        f"{counts.total()} mutants, of which {wrong} are wrong on some input. The default suite "
        f"catches {counts['caught']} ({counts['caught'] / wrong:.1%}). Of the others, "
        f"{counts['missed']} fail a fresh ordinary case, and {counts['hard']} only a hard one, "
        f"so --hard brings the share to {(counts['caught'] + counts['hard']) / wrong:.1%}."
    )
    return counts["caught"] < 0.98 * wrong


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
