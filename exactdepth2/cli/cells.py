"""`exactdepth2 cells` and `exactdepth2 weights`."""

from typing import Any

import click

from exactdepth2.cli import options, output, tables
from exactdepth2.cli.output import Status
from exactdepth2.data.writer import declare
from exactdepth2.errors import InputError
from exactdepth2.geometry.weights import cramer_bound
from exactdepth2.learn.cells import Cells
from exactdepth2.pictures.plot import PICTURE
from exactdepth2.pictures.plot import plot as draw
from exactdepth2.rationals import json_integer, text

_shared = options.together(
    options.range_, options.max_blocks, options.all_rows, options.as_json, tables.point_table
)


@options.command
@click.argument("points")
@options.box
@options.plot
@_shared
def cells(
    points: str,
    reader: tables.Reader,
    plot: str | None,
    all_rows: bool,
    as_json: bool,
    **settings: Any,
) -> Status:
    """Cut the box by POINTS, and give each cell's exact volume.

    Character i of a cell's label is its output on point i.
    """
    declare([points], [(plot, PICTURE)])
    table = reader.points(points)
    if plot and (d := table.layout.inputs) > 2:
        raise InputError(f"--plot draws d = 1 and d = 2, not d = {d}; pick two with --columns")
    found, status = Cells(table, **settings), Status.WELL
    heading = "{:,} cells: d = {d}, P = {P}, C = {C}\n".format(len(found), **found.settings)
    if as_json or all_rows:
        volumes, status = output.whole_or_part(lambda: found.volumes(str))
        rows = list(zip(found.labels(), volumes, strict=False))
    if as_json:
        listed = [{"label": label, "volume": volume} for label, volume in rows]
        output.print_json("cells", found.settings, {"cells": listed, "complete": not status})
    elif all_rows:
        click.echo(heading)
        output.print_table(["label", "volume"], rows)
    else:
        click.echo(heading)
        every = range(len(found))
        output.print_table(
            ["label", "volume"], every, False, lambda i: [found.label(i), text(found.volume(i))]
        )
    if plot and not status:
        draw(found, plot, table.source)
    return status


@options.command
@click.argument("points")
@click.option("--minimal", is_flag=True, help="Make each cell's largest weight as small as can be.")
@_shared
def weights(
    points: str,
    reader: tables.Reader,
    minimal: bool,
    all_rows: bool,
    as_json: bool,
    **settings: Any,
) -> Status:
    """Give integer weights for each cell of POINTS (Lemma 3.3)."""
    found = Cells(reader.points(points), **settings)
    vectors, status = output.whole_or_part(lambda: found.weights(minimal))
    d, largest = len(vectors[0]) - 1, max(abs(c) for vector in vectors for c in vector)
    cramer, bound = text(cramer_bound(d, found.range)), text(found.box)
    if as_json:
        pairs = zip(found.labels(), vectors, strict=False)
        body = {
            "cells": [{"label": label, "weights": [*map(json_integer, c)]} for label, c in pairs],
            "largest": json_integer(largest),
            "cramer_bound": cramer,
            "bound": bound,
            "complete": not status,
        }
        stated = {name: value for name, value in found.settings.items() if name != "C"}
        output.print_json("weights", stated | {"minimal": minimal}, body)
    else:
        click.echo(f"{len(found):,} cells: d = {d}, P = {text(found.range)}\n")
        headings, every = ["label", *(f">c{i}" for i in range(d + 1))], range(len(vectors))
        output.print_table(
            headings, every, all_rows, lambda i: [found.label(i), *map(text, vectors[i])]
        )
        click.echo(
            f"\nThe largest weight{' so far' if status else ''} is {text(largest)}. "
            f"Cramer's rule allows {cramer}, and Lemma 3.3 allows {bound}."
        )
    return status
