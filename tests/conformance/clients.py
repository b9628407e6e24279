"""Clients to validate, as commands, and cases to read, as a user would read them."""

import json
import sys
from functools import cache
from pathlib import Path

from benchmarks.clients import edited
from exactdepth2 import Learner


def program(path, *edits, arguments=()):
    """One of our example clients, perhaps with a bug."""
    return [sys.executable, "-W", "ignore", "-c", edited(path, *edits), *arguments]


def script(source, *arguments):
    return [sys.executable, "-IS", "-c", source, *arguments]


def answering(*replies):
    """It gives these replies in turn, and then the last one for ever."""
    lines = [reply if isinstance(reply, str) else json.dumps(reply) for reply in replies]
    source = "import sys\nfor i, _ in enumerate(sys.stdin):\n"
    return script(source + f"    print(sys.argv[min(i + 1, {len(lines)})], flush=True)", *lines)


DECLINING = answering({"skip": "no"})


def exact(given):
    """Our own learner, as a `make`."""
    options = {"fan_in": given["d"] or 1, "range": given["P"], "box": given["C"]}
    options |= {name: given[name] for name in ("transfer", "profile", "monotone", "rate")}
    return Learner(given["N"], neuron=given["model"] == "neuron", norm=given["U"], **options)


@cache
def document(path):
    return json.loads(Path(path).read_text())


def named(finding):
    """The faults of a finding or a failure, as the benchmark of diagnoses names them."""
    return {*finding["diagnosis"], *(f"{name}={c}" for name, c in finding["fitted"].items())}
