"""`exactdepth2 cells` and `exactdepth2 weights`."""

from typing import Any

import click

from exactdepth2.cli import options, output
from exactdepth2.cli.output import Status
from exactdepth2.data.scales import read_box, read_max_blocks
from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError
from exactdepth2.geometry.cells import (
    arrange,
    cells_in_order,
    forecast,
    label_of,
    sorted_cells,
    spell_labels,
)
from exactdepth2.geometry.cuts import Cell
from exactdepth2.geometry.vectors import Vector
from exactdepth2.geometry.weights import arrange_for_weights, cramer_bound, verified_weights
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.pictures import files as plots
from exactdepth2.progress import track
from exactdepth2.rationals import json_integer, text

_PLOTTED_POINTS = 40
"""A picture shows no label as long as this, so it needs no more of one."""

_shared = options.together(
    options.range_, options.max_blocks, options.point_table, options.all_rows, options.as_json
)


@click.command()
@click.argument("points")
@options.box
@_shared
@options.plot
def cells(points: str, plot: str | None, **flags: Any) -> Status:
    """Cut the box by POINTS, and give each cell's exact volume.

    Character i of a cell's label is its output on point i.
    """
    vectors, P = options.load_points(points, flags)
    d = len(vectors[0])
    if plot and d > 2:
        raise InputError(f"--plot draws d = 1 and d = 2, not d = {d}; pick two with --columns")
    C = read_box(flags["box"], d, P)
    output.announce(forecast([vectors], d, None))
    arrangement = arrange(vectors, C, read_max_blocks(flags["max_blocks"], d))
    heading = f"{len(arrangement):,} cells: d = {d}, P = {text(P)}, C = {text(C)}\n"

    def row(cell: Cell) -> list[str]:
        return [label_of(cell, vectors), str(cell.volume)]

    if flags["as_json"] or flags["all_rows"]:
        labelled = track(sorted_cells(arrangement), "Measuring")
        measured = ((label, str(cell.volume)) for label, cell in labelled)
        rows, status = output.until_stopped(measured, "cell")
        if flags["as_json"]:
            listed = [{"label": label, "volume": volume} for label, volume in rows]
            body = {"cells": listed, "complete": status == Status.WELL}
            output.print_json("cells", {"d": d, "P": text(P), "C": text(C)}, body)
        else:
            click.echo(heading)
            output.print_table(["label", "volume"], rows)
    else:
        status = Status.WELL
        click.echo(heading)
        output.print_table(["label", "volume"], cells_in_order(arrangement), False, row)
    if plot and status == Status.WELL:
        from exactdepth2.pictures.cells import draw

        start = vectors[:_PLOTTED_POINTS]
        shapes = [(label_of(cell, start), cell) for cell in cells_in_order(arrangement)]
        plots.save(draw(shapes, vectors, C, source_name(points)), plot)
    return status


@click.command()
@click.argument("points")
@click.option("--minimal", is_flag=True, help="Make each cell's largest weight as small as can be.")
@_shared
def weights(points: str, minimal: bool, **flags: Any) -> Status:
    """Give integer weights for each cell of POINTS (Lemma 3.3)."""
    vectors, P = options.load_points(points, flags)
    d = len(vectors[0])
    output.announce(forecast([vectors], d, None))
    room = read_max_blocks(flags["max_blocks"], d)
    arrangement = arrange_for_weights(vectors, room)
    verified = verified_weights(arrangement, minimal)
    found, status = output.until_stopped(verified, "cell")
    largest = max(abs(c) for _, vector in found for c in vector)
    spell = spell_labels(arrangement, vectors)

    def row(cell: tuple[int, Vector]) -> list[str]:
        label, vector = cell
        return [spell(label), *map(text, vector)]

    if flags["as_json"]:
        body = {
            "cells": [
                {"label": spell(label), "weights": [json_integer(c) for c in vector]}
                for label, vector in found
            ],
            "largest": json_integer(largest),
            "cramer_bound": text(cramer_bound(d, P)),
            "bound": text(paper_box(d, P)),
            "complete": status == Status.WELL,
        }
        output.print_json("weights", {"d": d, "P": text(P), "minimal": minimal}, body)
    else:
        click.echo(f"{len(arrangement):,} cells: d = {d}, P = {text(P)}\n")
        headings = ["label", *(f">c{i}" for i in range(d + 1))]
        output.print_table(headings, found, flags["all_rows"], row)
        so_far = "" if status == Status.WELL else " so far"
        click.echo(
            f"\nThe largest weight{so_far} is {text(largest)}. Cramer's rule allows "
            f"{text(cramer_bound(d, P))}, and Lemma 3.3 allows {text(paper_box(d, P))}."
        )
    return status
