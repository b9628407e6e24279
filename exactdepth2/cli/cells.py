"""`exactdepth2 cells` and `exactdepth2 weights`."""

from typing import Any

import click

from exactdepth2.arguments.points import read_box, read_max_blocks
from exactdepth2.arithmetic.numbers import json_integer, text
from exactdepth2.cli import options, output, plots
from exactdepth2.errors import InputError
from exactdepth2.files.text import source_name
from exactdepth2.geometry.cells import arrange, forecast, sorted_cells
from exactdepth2.geometry.weights import cramer_bound, find_weights
from exactdepth2.paper.lemmas import paper_box

_shared = options.together(
    options.range_, options.max_blocks, options.point_table, options.all_rows, options.as_json
)


@click.command()
@click.argument("points")
@options.box
@_shared
@plots.plot
def cells(points: str, plot: str | None, **flags: Any) -> None:
    """Cut the box by POINTS, and give each cell's exact volume.

    Character i of a cell's label is its output on point i.
    """
    vectors, P = options.load_points(points, flags)
    d = len(vectors[0])
    if plot and d > 2:
        raise InputError(f"--plot draws d = 1 and d = 2, not d = {d}; pick two with --columns")
    C = read_box(flags["box"], d, P)
    output.announce(forecast([vectors], d, None))
    arrangement = arrange(vectors, C, read_max_blocks(flags["max_blocks"], d), output.track)
    labelled = sorted_cells(arrangement)
    rows = [(label, str(cell.volume)) for label, cell in output.track(labelled, "Measuring")]
    if flags["as_json"]:
        body = {"cells": [{"label": label, "volume": volume} for label, volume in rows]}
        output.print_json("cells", {"d": d, "P": text(P), "C": text(C)}, body)
    else:
        click.echo(f"{len(rows):,} cells: d = {d}, P = {text(P)}, C = {text(C)}\n")
        output.print_table(["label", "volume"], rows, flags["all_rows"])
    if plot:
        from exactdepth2.cli.plots.cells import draw

        plots.save(draw(labelled, vectors, C, source_name(points)), plot)


@click.command()
@click.argument("points")
@click.option("--minimal", is_flag=True, help="Make each cell's largest weight as small as can be.")
@_shared
def weights(points: str, minimal: bool, **flags: Any) -> None:
    """Give integer weights for each cell of POINTS (Lemma 3.3)."""
    vectors, P = options.load_points(points, flags)
    d = len(vectors[0])
    output.announce(forecast([vectors], d, None))
    found = find_weights(vectors, minimal, read_max_blocks(flags["max_blocks"], d), output.track)
    largest = max(abs(c) for vector in found.values() for c in vector)
    if flags["as_json"]:
        body = {
            "cells": [
                {"label": label, "weights": [json_integer(c) for c in vector]}
                for label, vector in found.items()
            ],
            "largest": json_integer(largest),
            "cramer_bound": text(cramer_bound(d, P)),
            "bound": text(paper_box(d, P)),
        }
        output.print_json("weights", {"d": d, "P": text(P), "minimal": minimal}, body)
    else:
        click.echo(f"{len(found):,} cells: d = {d}, P = {text(P)}\n")
        rows = [[label, *map(text, vector)] for label, vector in found.items()]
        output.print_table(["label", *(f">c{i}" for i in range(d + 1))], rows, flags["all_rows"])
        click.echo(
            f"\nThe largest weight is {text(largest)}. Cramer's rule allows "
            f"{text(cramer_bound(d, P))}, and Lemma 3.3 allows {text(paper_box(d, P))}."
        )
