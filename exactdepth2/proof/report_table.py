"""A report as people read it: in a terminal, from `print`, or in a notebook."""

import json
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from exactdepth2.proof.formatting import describe, figure
from exactdepth2.proof.judge import CLAIMS
from exactdepth2.proof.verdicts import Claim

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


class Sheet(NamedTuple):
    """The settings, the verdicts, each failure and reason, and the figures."""

    settings: Mapping[str, object]
    claims: Mapping[str, Claim]
    figures: Mapping[str, str]
    counted: str = "trials"
    footnote: str = ""
    on_failure: str = "docs/errata.md explains which constants fail, and which hold."

    def text(self, width: int | None = None) -> str:
        verdicts, remarks = table(*self._verdicts(), width), "\n".join(self._remarks())
        parts = describe(self.settings), verdicts, remarks, beside_their_names(self.figures)
        return "\n\n".join(filter(None, (*parts, self.footnote)))

    def html(self) -> str:
        def element(tag: str, texts: Sequence[str]) -> str:
            return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts if tag != "p" or text)

        headings, rows = self._verdicts()
        verdicts = [element("th", [heading.removeprefix(">") for heading in headings])]
        verdicts += [element("td", row) for row in rows]
        figures = [element("th", [n]) + element("td", [v]) for n, v in self.figures.items() if v]
        first, second = (
            f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>" for lines in (verdicts, figures)
        )
        heading, remarks = element("p", [describe(self.settings)]), element("p", [*self._remarks()])
        return heading + first + remarks + second + element("p", [self.footnote])

    def _verdicts(self) -> tuple[list[str], list[list[str]]]:
        return ["claim", "about", "verdict", f">{self.counted}", ">least slack", ">ratio"], [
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
                hint = " More places, as with `digits=100`, show why." * (left == right)
                yield f"{name} {when}: {left} {claim.relation} {right} is false.{hint}"
            if claim.counterexample:
                yield f"  The worst comparator there: {json.dumps(claim.counterexample)}"
            if claim.verdict == "holds" and not claim.checked:
                notes.setdefault("no trial changed anything, so nothing was tested", []).append(
                    name
                )
            if claim.note:
                notes.setdefault(claim.note, []).append(name)
        if any(claim.verdict == "fails" and name in CLAIMS for name, claim in self.claims.items()):
            yield self.on_failure
        yield from (f"{', '.join(names)}: {note}." for note, names in notes.items())
