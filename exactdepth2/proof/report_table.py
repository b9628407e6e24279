"""A report as people read it: in a terminal, from `print`, or in a notebook."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, ClassVar

from exactdepth2.proof.formatting import describe, figure
from exactdepth2.proof.verdicts import CLAIMS, Bracket, Claim, Verdict

_STYLES = {"holds": "green", "fails": "bold red", "undecided": "yellow"}


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], width: int | None = None) -> str:
    """Cells are text, never markup. A heading that starts with ">" is aligned right.

    Given a terminal's `width`, the table fits it, and has colours if standard output can show them.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        right = heading.startswith(">")
        drawn.add_column(
            Text(heading.removeprefix(">")), justify="right" if right else "left", overflow="fold"
        )
    for row in rows:
        drawn.add_row(*(Text(cell, style=_STYLES.get(cell, "")) for cell in row))
    # Without a height as well, Rich gives any terminal that it takes for dumb 80 columns.
    console = Console(
        width=width or 10**7, height=25, color_system="auto" if width else None, force_jupyter=False
    )
    with console.capture() as capture:
        console.print(drawn)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def beside_their_names(figures: Mapping[str, str]) -> str:
    """Those that have a value."""
    width = max(map(len, figures)) + 2
    return "\n".join(f"{name:{width}}{value}" for name, value in figures.items() if value)


@dataclass(frozen=True, repr=False)
class Verdicts(ABC):
    """What `Report` and `BatchReport` share: their verdict, and their views for people."""

    claims: Mapping[str, Claim]
    settings: Mapping[str, object]
    best_loss: Bracket

    _COUNTED: ClassVar = "trials"

    @property
    def verdict(self) -> Verdict:
        """On the whole. It is "not-applicable" if no claim about the learner could be judged."""
        # Lemma 3.3 is about the table, and holds whatever the learner does.
        found = {
            c.verdict
            for name, c in self.claims.items()
            if (name, c.verdict) != ("lemma-3.3", "holds")
        }
        worst_first: tuple[Verdict, ...] = "fails", "undecided", "holds"
        return next((each for each in worst_first if each in found), "not-applicable")

    @property
    def holds(self) -> bool:
        """Whether some claim about the learner applies, and all that apply hold."""
        return self.verdict == "holds"

    def __bool__(self) -> bool:
        return self.holds

    def text(self, width: int | None = None) -> str:
        """The command's table, folded to a terminal's `width` if one is given."""
        verdicts, remarks = table(*self._verdicts(), width), "\n".join(self._remarks())
        parts = self._heading(), verdicts, remarks, beside_their_names(self._figures())
        return "\n\n".join(filter(None, (*parts, *self._footnotes())))

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        counts = Counter(claim.verdict for claim in self.claims.values())
        verdicts = ", ".join(f"{verdict} {count}" for verdict, count in counts.items())
        name, loss = next(pair for pair in self._figures().items() if pair[0].endswith(" loss"))
        return f"<{type(self).__name__}: {verdicts}; {name.lower()} {loss}>"

    def _repr_html_(self) -> str:
        def element(tag: str, texts: Iterable[str]) -> str:
            return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

        headings, rows = self._verdicts()
        verdicts = [element("th", [heading.removeprefix(">") for heading in headings])]
        verdicts += [element("td", row) for row in rows]
        figures = [element("th", [n]) + element("td", [v]) for n, v in self._figures().items() if v]
        first, second = (
            f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>" for lines in (verdicts, figures)
        )
        heading, remarks = element("p", [self._heading()]), element("p", self._remarks())
        return heading + first + remarks + second + element("p", self._footnotes())

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    @abstractmethod
    def _figures(self) -> dict[str, str]:
        """By name. Those that are empty are not shown."""

    def _heading(self) -> str:
        return describe(self.settings)

    def _footnotes(self) -> Iterable[str]:
        return ()

    def _on_failure(self) -> str:
        return "docs/errata.md explains which constants fail, and which hold."

    def _verdicts(self) -> tuple[list[str], list[list[str]]]:
        return ["claim", "about", "verdict", f">{self._COUNTED}", ">least slack", ">ratio"], [
            [
                *(name, CLAIMS.get(name, "your own"), claim.verdict, f"{claim.checked:,}"),
                *(figure(claim.least_slack), figure(claim.ratio)),
            ]
            for name, claim in self.claims.items()
        ]

    def _remarks(self) -> Iterator[str]:
        notes = dict[str, list[str]]()
        for name, claim in self.claims.items():
            if claim.verdict == "fails":
                left, right, trial = figure(claim.left), figure(claim.right), claim.first_failure
                when = f"first fails on trial {trial}" if trial else "fails"
                hint = " More places, as with `digits=100`, show why." if left == right else ""
                yield f"{name} {when}: {left} {claim.relation} {right} is false.{hint}"
            if claim.counterexample:
                yield f"  The worst comparator there: {json.dumps(claim.counterexample)}"
            if claim.note:
                notes.setdefault(claim.note, []).append(name)
        if any(claim.verdict == "fails" and name in CLAIMS for name, claim in self.claims.items()):
            yield self._on_failure()
        yield from (f"{', '.join(names)}: {note}." for note, names in notes.items())
        if self.verdict == "not-applicable":
            yield "No claim about the learner applies, so nothing is established."
