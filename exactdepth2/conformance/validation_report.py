"""The result of `validate`, and its views: text, JSON and JUnit XML."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from exactdepth2.conformance.cases import DOUBLES, Accuracy, Fixture
from exactdepth2.conformance.diagnosis import Diagnosis, explain
from exactdepth2.conformance.fixtures import write_cases, written
from exactdepth2.conformance.problems import KINDS, Problem
from exactdepth2.conformance.protocol import Played, describe_difference, figures
from exactdepth2.conformance.selection import Traits, pins
from exactdepth2.conformance.stages import Stage
from exactdepth2.data.text import FileName, source_name
from exactdepth2.data.writer import FileKind, write
from exactdepth2.geometry.cells import arrange
from exactdepth2.geometry.counting import count_cells
from exactdepth2.learn.engine.batch import Batch
from exactdepth2.proof.report_table import table
from exactdepth2.rationals import brief, text

JUNIT = FileKind.marked("JUnit report", '<testsuite name="exactdepth2"')
_MOST_ROWS, _MOST_INPUTS, _MOST_REASONS = 20, 10, 6
_SIZES = ("N", "d", "P", "trials", "blocks")

Sizes: TypeAlias = dict[str, int | None]


@dataclass
class Finding:
    """The failures that have one diagnosis, and the smallest input found that shows it."""

    diagnosis: Diagnosis | None
    """None if it was interrupted."""
    failures: list[Played]
    smallest: Played
    path: str | None = None
    """Where the smallest input was saved."""

    def explanation(self) -> list[str]:
        if self.diagnosis is None:
            return ["The diagnosis was interrupted."]
        is_whole = not any(failure.reason for failure in self.failures)
        answers = [answer for failure in self.failures for answer in failure.answers if is_whole]
        lines = explain(self.diagnosis, answers, self.smallest.case.accuracy)
        if all(failure.case.hazards for failure in self.failures):
            hazards = sorted({name for failure in self.failures for name in failure.case.hazards})
            lines.append(f"Rounding in doubles can also cause this: {', '.join(hazards)}.")
        return lines


@dataclass(repr=False)
class Validation:
    """The result of `validate`. It is true if the client `conforms`, and prints as the command."""

    settings: dict[str, Any] = field(default_factory=dict)
    accuracy: Accuracy = DOUBLES
    forbids_skips: bool = False
    results: list[Played] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The one with the most failures first."""
    stages: dict[Played, Stage | None] = field(default_factory=dict)
    other_errors: dict[str, str] = field(default_factory=dict)
    """Those that are of no one case: "blocks", and "end-of-input"."""
    is_complete: bool = True

    def having(self, *statuses: str) -> list[Played]:
        return [played for played in self.results if played.status in statuses]

    def counted(self, verdict: str) -> list[Played]:
        return [played for played in self.results if self._verdict(played) == verdict]

    @property
    def counts(self) -> dict[str, int]:
        """Of the cases `passed`, `failed` and `skipped`, and of the `errors`."""
        found = Counter(map(self._verdict, self.results))
        errors = found["error"] + len(self.other_errors)
        return {name: found[name] for name in ("passed", "failed", "skipped")} | {"errors": errors}

    @property
    def conforms(self) -> bool | None:
        """None if nothing went wrong, but no case passed or the run was stopped."""
        if self.counts["failed"] or self.counts["errors"]:
            return False
        return True if self.counts["passed"] and self.is_complete else None

    def __bool__(self) -> bool:
        return self.conforms is True

    def __repr__(self) -> str:
        return f"<Validation: {self._summary()}>"

    def __str__(self) -> str:
        return self.text()

    def errors(self) -> tuple[list[Any], str]:
        """What `plot` draws."""
        return [played.errors() for played in self.results], "answer"

    def save(self, folder: FileName) -> None:
        """Write each finding's smallest input as a fixture, as `--save` does."""
        if cases := {finding.smallest.case.id: finding.smallest.case for finding in self.findings}:
            paths = dict(zip(cases, write_cases(folder, cases.values()), strict=True))
            for finding in self.findings:
                finding.path = paths[finding.smallest.case.id]

    def text(self, width: int | None = None, all_rows: bool = False) -> str:
        lines, failures = [], self.counted("failed")
        if failures:
            rows = [[p.case.id, self._where(p), self._difference(p)] for p in failures]
            headings = ["failed", "goes wrong at", "first difference"]
            lines.append(table(headings, rows if all_rows else rows[:_MOST_ROWS], width))
            if len(rows) > _MOST_ROWS and not all_rows:
                lines.append(f"({len(rows) - _MOST_ROWS:,} more; --all or --json prints them)")
            lines.append("")
        elif self.conforms is not False and (kinds := self._coverage()[1]):
            rows = [[k, *(brief(n) if n else "" for n in kinds[k].values())] for k in kinds]
            lines += [table(["coverage", ">cases", *(f">{s}" for s in _SIZES)], rows, width), ""]
        lines += self.faults()
        for reason, count in self._skips().most_common(_MOST_REASONS):
            lines.append(f"Skipped {count}: {reason}")
        declined, passed = self._pins()
        if declined:
            lines.append("The client declined cases of these kinds:")
            lines += [f"  {' '.join(flags)}" for flags in declined]
        if declined and passed:
            lines.append("To make a skip a failure, pin what passed, with one run for each line:")
            lines += [f"  {' '.join(flags)}" for flags in passed]
        elif declined and self.counts["passed"]:
            lines.append("It passed other cases of the same kinds, so only --id can pin those.")
        return "\n".join([*lines, self._summary()])

    def faults(self) -> Iterator[str]:
        """Each finding, with where it goes wrong before any guess at why; then the errors."""
        for finding in self.findings:
            smallest, count = finding.smallest, len(finding.failures)
            yield self._headline(smallest)
            yield f"The smallest input found, for {count} of the {self.counts['failed']} failures:"
            rows = _describe_problem(smallest.case.problem)
            yield from (f"  {line}" for line in [*rows, self._difference(smallest)])
            yield "\n  ".join(["Diagnosis:", *finding.explanation()])
            if finding.path and self.settings["command"]:
                hard = ["--hard"] if smallest.case.hazards else []
                words = ["exactdepth2", "validate", "--fixtures", finding.path, *hard]
                words += [*self.accuracy.flags(), "--", *self.settings["command"]]
                yield f"Replay it with:\n  {source_name(shlex.join(words))}"
            yield ""
        errors = self.having("error")
        # Errors that start alike have one cause, and the first shows it.
        for start, count in Counter(e.reason.partition("\n")[0] for e in errors).most_common(3):
            first = next(error for error in errors if error.reason.startswith(start))
            others = f" and {count - 1} more" if count > 1 else ""
            yield f"Error on {first.case.id}{others}: {first.reason}"
        for name, message in self.other_errors.items():
            where = "in the blocks" if name == "blocks" else "at the end of input"
            yield f"Error {where}: {message}"

    def to_dict(self) -> dict[str, Any]:
        """What `validate --json` prints, less its `format` and `version`."""
        errors = [(played.case.id, played.reason) for played in self.having("error")]
        others = [(None, why) for why in self.other_errors.values()]
        (declined, passed), (overall, by_kind) = self._pins(), self._coverage()
        kinds = {kind: _sizes_json(sizes) for kind, sizes in by_kind.items()}
        return {
            "settings": self.settings,
            **self.counts,
            "largest_error": self._largest_error(3),
            "failures": list(map(self._failure, self.counted("failed"))),
            "findings": [
                (finding.diagnosis or Diagnosis()).to_json()
                | {"explanation": " ".join(finding.explanation()), "failed": len(finding.failures)}
                | {"smallest": (smallest := self._failure(finding.smallest))}
                | {"stage": smallest["stage"], "fixture": finding.path}
                for finding in self.findings
            ],
            "client_errors": [{"case": name, "message": why} for name, why in [*errors, *others]],
            "skips": [{"case": p.case.id, "message": p.reason} for p in self.counted("skipped")],
            "declined": declined,
            "pins": passed,
            "coverage": _sizes_json(overall) | {"kinds": kinds, "skipped": dict(self._skips())},
            "complete": self.is_complete,
        }

    def write_junit(self, path: FileName) -> None:
        """As `--junit` does. A server must not show an unfinished run as a pass."""
        tests = [(p.case.problem.kind, p.case.id, p.seconds, *self._junit(p)) for p in self.results]
        tests += [("protocol", name, 0, "error", why) for name, why in self.other_errors.items()]
        if not self.is_complete:
            tests.append(("protocol", "interrupted", 0, "error", "the run was interrupted"))
        root = Element("testsuites")
        suite = SubElement(root, "testsuite", name="exactdepth2", tests=str(len(tests)))
        for kind, name, seconds, tag, message in tests:
            test = SubElement(suite, "testcase", classname=kind, name=name, time=f"{seconds:.3f}")
            if tag != "passed":  # The client's control characters have already been spelt out.
                SubElement(test, tag, message=message.partition("\n")[0]).text = message
        suite.set("time", f"{sum(played.seconds for played in self.results):.3f}")
        for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
        indent(root)
        xml = tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"
        write(path, JUNIT, xml, complete=self.is_complete)

    def _verdict(self, played: Played) -> str:
        if played.status == "declined":
            return "failed" if self.forbids_skips else "skipped"
        return played.status

    def _finding(self, played: Played) -> Finding | None:
        return next((f for f in self.findings if played in (f.smallest, *f.failures)), None)

    def _where(self, failure: Played) -> str:
        """Without a client's blocks, the first thing known to be wrong is its answer."""
        if stage := self.stages.get(failure):
            return f"{stage.step}, trial {max(1, stage.trial)}"
        if failure.status == "declined":
            return "skipped"
        place = failure.difference.place
        return "split" if isinstance(place, str) else f"prediction, trial {place}"

    def _difference(self, failure: Played) -> str:
        if failure.status == "declined":
            return f"the case was chosen, but {failure.reason}"
        return describe_difference(failure.case.problem, failure.difference)

    def _headline(self, failure: Played) -> str:
        if stage := self.stages.get(failure):
            return f"{self._where(failure)}: {stage.detail}"
        return f"{self._where(failure).partition(',')[0]}, {self._difference(failure)}"

    def _failure(self, failure: Played) -> dict[str, object]:
        finding, stage = self._finding(failure), self.stages.get(failure)
        place, expected, actual, _, tolerance = failure.difference if finding else [None] * 5
        return {
            "case": failure.case.id,
            "message": self._headline(failure),
            "trial": place if isinstance(place, int) else None,
            "cell": place if isinstance(place, str) else None,
            "expected": written(failure.case.problem, expected),
            "actual": written(failure.case.problem, actual),
            "tolerance": None if tolerance is None else text(tolerance),
            **((finding and finding.diagnosis) or Diagnosis()).to_json(),
            "stage": stage and stage.to_json(),
        }

    def _junit(self, played: Played) -> tuple[str, str]:
        if self._verdict(played) != "failed":
            return self._verdict(played), played.reason
        lines = [self._headline(played)]
        if finding := self._finding(played):
            lines += [self._difference(played), *finding.explanation()]
        return "failure", "\n".join(lines)

    def _coverage(self) -> tuple[Sizes, dict[str, Sizes]]:
        """Of all the cases judged, and of each kind."""
        sizes = [(p.case.problem.kind, _sizes(p.case)) for p in self.having("passed", "failed")]
        kinds = {kind: [each for k, each in sizes if k == kind] for kind in KINDS}
        return _largest([s for _, s in sizes]), {k: _largest(v) for k, v in kinds.items() if v}

    def _skips(self) -> Counter[str]:
        return Counter(played.reason for played in self.counted("skipped"))

    def _pins(self) -> tuple[list[list[str]], list[list[str]]]:
        """Flags that choose the kinds of case that were declined, and those that only passed."""
        declined, passed = (
            {Traits.of(p.case.problem) for p in self.having(s)} for s in ("declined", "passed")
        )
        return pins(declined, passed - declined), pins(passed - declined, declined)

    def _largest_error(self, count: int) -> str | None:
        errors = [a.error for p in self.results for a in p.answers if a.error is not None]
        return figures(max(errors), count) if errors else None

    def _summary(self) -> str:
        counts, largest = [f"{n} {name}" for name, n in self.counts.items()], self._largest_error(2)
        if self.counts["errors"] == 1:
            counts[-1] = "1 error"
        ending = "Nothing was compared." if largest is None else f"Largest error {largest}."
        return f"{', '.join(counts)}. {ending}"


def _describe_problem(problem: Problem) -> list[str]:
    """The settings and the first inputs, to be read by a person."""
    settings = {name: v for name, v in problem.settings_json().items() if v and name != "model"}
    lines = [f"{problem.kind}: " + ", ".join(f"{name} = {v}" for name, v in settings.items())]
    for t, x in enumerate(problem.xs[:_MOST_INPUTS]):
        label = f", y = {brief(problem.ys[t])}" if problem.ys else ""
        lines.append(f"x = ({', '.join(map(brief, x))}){label}")
    if len(problem.xs) > _MOST_INPUTS:
        lines.append("...")
    if problem.query:
        lines.append(f"query = ({', '.join(map(brief, problem.query))})")
    return lines


def _largest(sizes: Sequence[Sizes]) -> Sizes:
    largest = {s: max(filter(None, (each[s] for each in sizes)), default=None) for s in _SIZES}
    return {"cases": len(sizes), **largest}


def _sizes(case: Fixture) -> Sizes:
    """None for one that its kind does not have."""
    kind, settings = case.problem.kind, case.problem.settings
    d = None if kind == "neuron" else settings.d
    P = settings.P if kind in ("cells", "depth2") else None
    return dict(zip(_SIZES, (settings.N, d, P, len(case.problem.xs), _blocks(case)), strict=True))


def _sizes_json(sizes: Sizes) -> dict[str, object]:
    return sizes | {"P": sizes["P"] and text(sizes["P"])}


def _blocks(case: Fixture) -> int:
    """At the end of the case: its cells, its blocks, a neuron's inputs, or a batch's nodes."""
    problem, settings = case.problem, case.problem.settings
    if problem.kind == "batch":
        return Batch(settings, problem.examples).nodes(problem.query).whole
    if problem.kind != "depth2":
        return settings.N if problem.is_online else len(case.expected)
    trials = zip(problem.examples, case.expected.values(), strict=True)
    kept = [x for (x, y), y_hat in trials if y != y_hat or not problem.is_winnow]
    projected = ([tuple(int(x[i].p) for i in p) for x in kept] for p in settings.projections)
    if settings.C == 0 and kept:
        return sum(len(arrange(points, 0)) for points in projected)
    return sum(found for points in projected for found, _ in count_cells(points))
