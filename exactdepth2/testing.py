"""Checking a learner that is written in Python. docs/validating.md has examples.

`assert_conforms` and `audit` need no extra. The fixture `conformance_case` needs pytest, and the
strategies `cases` and `sequences` need Hypothesis.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from exactdepth2.conformance import draws, suite
from exactdepth2.conformance.audit import ClientRun, read_tolerance
from exactdepth2.conformance.cases import Case, make_case
from exactdepth2.conformance.objects import Make, ObjectClient
from exactdepth2.conformance.problems import Problem
from exactdepth2.conformance.validation import validate
from exactdepth2.errors import InputError, needing_extra, shown
from exactdepth2.learn.examples import forecast_blocks, read_examples
from exactdepth2.learn.networks import network_from_json
from exactdepth2.learn.settings import Options, read_constants, resolve
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.proof.check import check_examples
from exactdepth2.proof.report import Report
from exactdepth2.rationals import Number, fraction

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

__all__ = ["assert_conforms", "audit", "cases", "conformance_case", "sequences"]

_T = TypeVar("_T")
_MODELS = ("neuron", "depth2")


def assert_conforms(make: Make, case: Case | None = None, *, hard: bool = False) -> None:
    """Raise `AssertionError`, with the smallest input and the likely fault, if a learner differs.

    `make(settings)` gets a dict with the keys of the protocol's `start`. It returns a new object
    with `predict(x)` and `update(x, y)`, or None to decline those settings. Whole numbers are
    given as int and others as float. Without a `case`, every on-line case of the suite is played,
    the hard ones only if `hard`, and declining them all is a failure. If the object also has
    `blocks()`, as `Learner` does, a failure names the first stage that differs.

    >>> class Stubborn:
    ...     def predict(self, x): return 0.5
    ...     def update(self, x, y): pass
    >>> assert_conforms(lambda settings: Stubborn())  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: ...
    """
    __tracebackhide__ = True
    if not callable(make) or not isinstance(case, Case | None):
        raise InputError(
            "give a function that makes a learner from its settings, and then no case, "
            "or one from conformance_case or cases()"
        )
    recipes = {} if case else suite.recipes()
    chosen = [case] if case else (recipes[name]() for name in _online_ids(hard))
    report = validate(chosen, ObjectClient(make).ask)
    if report.interrupted:
        raise KeyboardInterrupt
    lines = [f"{error.case.id}: {error.reason}" for error in report.having("error")[:1]]
    for finding in report.findings:
        first = finding.failures[0]
        lines.append(f"{len(finding.failures)} failed, such as {first.case.id}")
        lines += [*finding.explanation(), "The smallest input found:", *finding.smallest_input()]
    if lines and report.other_errors:
        lines.append(f"The blocks could not be used: {report.other_errors['blocks']}")
    if not (lines or case or report.having("passed")):
        lines.append("make returned None for every case, so nothing was checked")
    if lines:
        raise AssertionError("\n".join(lines))


def audit(
    make: Make,
    xs: Iterable[Iterable[Number]],
    ys: Iterable[Number],
    *,
    against: Mapping[str, object] | None = None,
    constants: Iterable[Number] | None = None,
    tolerance: Number | None = None,
    **settings: Unpack[Options],
) -> Report:
    """Check the paper's claims on a learner's own run over patterns `xs` with labels `ys`.

    `make` is as for `assert_conforms`. If the learner has no `blocks()`, only the bounds on its
    total loss are judged. A claim may miss by `tolerance`, 1e-9 by default. The other arguments
    are those of `check`.
    """
    if not callable(make):
        raise InputError("give a function that makes a learner from its settings, then xs and ys")
    resolved, examples = read_examples(xs, ys, settings)
    if resolved.is_own or resolved.rule.transfer.name not in TRANSFERS:
        raise InputError("an audit is of the built-in rules and transfers; `check` takes your own")
    forecast_blocks(resolved, examples, all_cells=True)
    comparator = None if against is None else network_from_json(against, resolved)
    own = None if constants is None else read_constants(constants)
    run = ClientRun(resolved, read_tolerance(tolerance))
    played = list(run.follow(ObjectClient(make).ask, Problem.online(resolved, examples), examples))
    return check_examples(resolved, played, comparator, own, resolved.digits, source=run)


def cases(*, model: str | None = None, transfer: str | None = None) -> "SearchStrategy[Case]":
    """Small on-line cases for `assert_conforms`, none of them hard; any model or transfer."""
    with needing_extra("testing", "exactdepth2.testing.cases"):
        from hypothesis import strategies
    for value, choices in ((model, _MODELS), (transfer, tuple(TRANSFERS))):
        if value is not None and value not in choices:
            raise InputError(f"{shown(value)} is not one of {', '.join(choices)}")
    rules = [rule for rule in draws.RULES.values() if transfer in (None, rule["transfer"])]

    @strategies.composite
    def case(draw: "DrawFn") -> Case:
        source = _Drawing(draw)
        problem = draws.draw_any(source, model or source.choice(_MODELS), source.choice(rules))
        return make_case(f"drawn-{problem.fingerprint()}", problem)

    return case().filter(lambda case: not case.hazards)


def sequences(
    inputs: int, *, max_trials: int = 10, **settings: Unpack[Options]
) -> "SearchStrategy[list[tuple[list[Fraction], Fraction]]]":
    """Lists of examples (x, y) that ``Learner(inputs, **settings)`` accepts."""
    with needing_extra("testing", "exactdepth2.testing.sequences"):
        from hypothesis import strategies
    resolved = resolve(inputs, settings)
    if resolved.rule.transfer.name not in TRANSFERS:
        raise InputError(f"labels can be drawn only for {', '.join(TRANSFERS)}")

    @strategies.composite
    def example(draw: "DrawFn") -> tuple[list[Fraction], Fraction]:
        x, y = draws.draw_example(_Drawing(draw), resolved)
        return list(map(fraction, x)), fraction(y)

    return strategies.lists(example(), min_size=1, max_size=max_trials)


class _Drawing:
    """Hypothesis, as a `draws.Source`."""

    def __init__(self, draw: "DrawFn") -> None:
        self._draw = draw

    def between(self, least: int, most: int) -> int:
        from hypothesis.strategies import integers

        return self._draw(integers(least, most))

    def choice(self, options: Sequence[_T]) -> _T:
        return options[self.between(0, len(options) - 1)]


def _online_ids(hard: bool) -> list[str]:
    online = (name for name in suite.recipes() if suite.kind_of(name) in _MODELS)
    return [name for name in online if hard or not suite.is_hard(name)]


if TYPE_CHECKING or find_spec("pytest"):
    import pytest

    @pytest.fixture(params=_online_ids(hard=False))
    def conformance_case(request: pytest.FixtureRequest) -> Case:
        """Each ordinary on-line case of the suite in turn, for `assert_conforms`."""
        return suite.recipes()[request.param]()

else:

    def __getattr__(name: str) -> Any:
        if name == "conformance_case":
            with needing_extra("testing", "exactdepth2.testing.conformance_case"):
                import pytest  # noqa: F401
        raise AttributeError(name)
