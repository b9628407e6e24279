"""Networks in their stored form, which docs/commands.md describes."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq
from msgspec import Struct

from exactdepth2.data.json_files import convert, require_format
from exactdepth2.errors import InputError
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import Gate, Network, Wire
from exactdepth2.paper.theorems import Parameters
from exactdepth2.rationals import brief, integer, json_integer, rational, sequence, text

FORMAT = "exactdepth2.network"


class _NodeFile(Struct):
    """From Python the lists may be arrays, which msgspec does not take."""

    inputs: Any
    weights: Any
    output: fmpq


class _DepthTwoFile(Struct):
    nodes: list[_NodeFile]


class _NeuronFile(Struct):
    weights: Any


def network_to_json(network: Network, settings: Settings) -> dict[str, object]:
    header: dict[str, object] = {"format": FORMAT, "version": 1}
    if settings.neuron:
        given = dict(network)
        return header | {"weights": [text(given.get(Wire(i), 0)) for i in range(settings.N)]}
    nodes = [
        {
            "inputs": list(unit.inputs),
            "weights": [json_integer(c) for c in unit.weights],
            "output": text(weight),
        }
        for unit, weight in network
        if isinstance(unit, Gate)
    ]
    return header | {"nodes": nodes}


def network_from_json(document: object, settings: Settings) -> Network:
    """Read a network for patterns of N inputs and a fan-in of d."""
    if isinstance(document, Mapping):
        require_format({"format": FORMAT, "version": 1, **document}, FORMAT, "network")
    if settings.neuron:
        weights = sequence(convert(document, _NeuronFile).weights, '"weights"')
        if len(weights) != settings.N:
            raise InputError(f"the neuron has {len(weights)} weights, for {settings.N} inputs")
        return [(Wire(i), rational(u, f"weight {i}")) for i, u in enumerate(weights)]
    nodes = enumerate(convert(document, _DepthTwoFile).nodes, 1)
    return [(_gate(node, f"node {i}", settings), node.output) for i, node in nodes]


def _gate(node: _NodeFile, name: str, settings: Settings) -> Gate:
    inputs = [
        integer(i, f"an input of {name}", least=0)
        for i in sequence(node.inputs, f'"inputs" of {name}')
    ]
    weights = [
        integer(c, f"a weight of {name}") for c in sequence(node.weights, f'"weights" of {name}')
    ]
    if len(weights) != len(inputs) + 1:
        raise InputError(f"{name} needs {len(inputs) + 1} weights: the bias, then one an input")
    if len(set(inputs)) != len(inputs) or len(inputs) > settings.d:
        raise InputError(f"{name} must have at most d = {settings.d} inputs, all different")
    if max(inputs, default=0) >= settings.N:
        raise InputError(f"{name} uses input {brief(max(inputs))}; they are 0 to {settings.N - 1}")
    # A node of smaller fan-in belongs to the first projection that has its inputs.
    given = dict(zip(inputs, weights[1:], strict=True))
    spare = [i for i in range(settings.d) if i not in given][: settings.d - len(inputs)]
    projection = tuple(sorted(inputs + spare))
    return Gate(projection, (weights[0], *(given.get(i, 0) for i in projection)))


def is_in_box(network: Network, p: Parameters) -> bool:
    """A block holds the weight vectors of its whole cone. Only C = 0 leaves some cones out."""
    return p.C > 0 or all(node.weights[0] <= 0 for node, _ in network if isinstance(node, Gate))
