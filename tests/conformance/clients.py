"""Implementations to validate, in this process: the example client with edits, and the model."""

from fractions import Fraction

from flint import arb

from benchmarks.clients import EXAMPLE, builders, case, client, edited
from exactdepth2.conformance import faults
from exactdepth2.conformance.play import play
from exactdepth2.conformance.process import ClientError
from exactdepth2.precision import precision
from exactdepth2.rationals import rational

CLIENTS = EXAMPLE.parent


def cases(*words):
    """The cases whose ids hold any of the words, or with none all; but no large ones."""
    names = (name for name in builders() if "-large-" not in name)
    return [case(name) for name in names if any(word in name for word in words or [""])]


def edited_source(*edits):
    return edited(EXAMPLE, *edits)


def example_client(*edits):
    return client(EXAMPLE, *edits)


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
