"""Implementations to validate, in this process: the example client with edits, and the model."""

from fractions import Fraction
from functools import cache
from pathlib import Path

from flint import arb

from exactdepth2.arithmetic.numbers import rational
from exactdepth2.arithmetic.reals import precision
from exactdepth2.conformance import faults
from exactdepth2.conformance.play import play
from exactdepth2.conformance.process import ClientError
from exactdepth2.conformance.suite import recipes

CLIENTS = Path(__file__).parents[2] / "examples" / "clients"


@cache
def builders():
    return recipes()


@cache
def case(name):
    return builders()[name]()


def cases(*words):
    """The suite's cases whose ids hold any of the words, or with none all of them."""
    return [case(name) for name in builders() if any(word in name for word in words or [""])]


def edited_source(*edits):
    source = (CLIENTS / "depth_two.py").read_text(encoding="utf-8")
    for old, new in edits:
        assert old in source, old
        source = source.replace(old, new)
    return source


def example_client(*edits):
    """An `ask` that runs the example's own main loop, with the edits made to its source."""
    loop = "    for line in sys.stdin:\n        request = json.loads(line)\n"
    coroutine = "    reply = None\n    while True:\n        request = yield reply\n"
    printing = "        print(json.dumps(reply), flush=True)\n"
    namespace = {"__name__": "client"}
    exec(edited_source(*edits, (loop, coroutine), (printing, "")), namespace)
    main = namespace["main"]()
    next(main)
    return main.send


def play_faulty(case, fault):
    """The outcome for a client that is the flat model, with the fault where it applies."""

    def number(value):
        if not isinstance(value, arb):
            return value
        if not abs(value) < 10**300:
            raise ClientError("overflow")
        return rational(Fraction(float(value)))

    def ask(request):
        match request["op"]:
            case "predict":
                return {"prediction": number(next(answers)[1])}
            case "cells":
                return {"cells": dict(answers)}
            case "batch":
                return {"by_tau": [number(value) for _, value in answers]}
        return {"ok": True}

    with precision(512):
        answers = faults.answers(case.problem, *[fault] * fault.applies(case.problem))
        return play(case, ask)
