"""Stored certificates, and forgeries of them."""

import json
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path

STORED = Path(__file__).parents[1] / "data" / "certificates"
CONFIRMED = "CONFIRMED: every verdict and figure of the report, to the last digit."


def stored(name):
    return json.loads((STORED / f"{name}.json").read_text("utf-8"))


def at(document, path):
    return reduce(getitem, path, document)


def with_one(honest, path, value):
    """A copy with one value changed. A path is a tuple of keys, or the keys with "/" between."""
    if isinstance(path, str):
        path = [int(key) if key.isdigit() else key for key in path.split("/")]
    forged = deepcopy(honest)
    at(forged, path[:-1])[path[-1]] = value
    return forged
