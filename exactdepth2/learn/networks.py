"""Networks in their stored form, which docs/formats.md describes."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import TypeAlias, TypeVar

from flint import fmpq

from exactdepth2.data.json_files import read_json
from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError, located, shown
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import Gate, Network, Wire
from exactdepth2.paper.theorems import Parameters
from exactdepth2.rationals import brief, integer, json_integer, rational, sequence, text

FORMAT = "exactdepth2.network"
NetworkSource: TypeAlias = Mapping[str, object] | str | PathLike[str]
_Weight = TypeVar("_Weight", int, fmpq)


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


def document_of(source: NetworkSource) -> object:
    return read_json(fspath(source)) if isinstance(source, str | PathLike) else source


def read_network(source: NetworkSource, settings: Settings) -> Network:
    """The network in a file, or in a mapping of the same shape."""
    document = document_of(source)
    if not isinstance(source, str | PathLike):
        return network_from_json(document, settings)
    with located(source_name(fspath(source))):
        return network_from_json(document, settings)


def network_from_json(document: object, settings: Settings) -> Network:
    """Read a network for patterns of N inputs and a fan-in of d."""
    if isinstance(document, Mapping):
        stated = document.get("format", FORMAT), document.get("version", 1)
        if stated[0] != FORMAT or rational(stated[1], "version") != 1:
            raise InputError(
                f"this is version {shown(stated[1])} of {shown(stated[0])}, "
                f"but version 1 of {FORMAT} is needed"
            )
    if settings.neuron:
        weights = _list(document, "weights", "a neuron")
        if len(weights) != settings.N:
            raise InputError(f"the neuron has {len(weights)} weights, for {settings.N} inputs")
        return [(Wire(i), rational(u, f"weight {i}")) for i, u in enumerate(weights)]
    nodes = _list(document, "nodes", "a depth-two network")
    return [_node(node, f"node {i}", settings) for i, node in enumerate(nodes, 1)]


def _field(document: object, key: str, owner: str) -> object:
    if not isinstance(document, Mapping) or key not in document:
        raise InputError(f'{owner} must be an object with the key "{key}"')
    return document[key]


def _list(document: object, key: str, owner: str) -> list[object]:
    return sequence(_field(document, key, owner), f'"{key}" of {owner}')  # type: ignore[arg-type]


def _node(node: object, name: str, settings: Settings) -> tuple[Gate, fmpq]:
    inputs = [integer(i, f"an input of {name}", least=0) for i in _list(node, "inputs", name)]
    weights = [integer(c, f"a weight of {name}") for c in _list(node, "weights", name)]
    gate = Gate(*placed(inputs, weights, name, settings))
    return gate, rational(_field(node, "output", name), f"the output of {name}")


def placed(
    inputs: Sequence[int], weights: Sequence[_Weight], name: str, settings: Settings
) -> tuple[tuple[int, ...], tuple[_Weight, ...]]:
    """A node's projection, and its weights on that."""
    if len(weights) != len(inputs) + 1:
        raise InputError(f"{name} needs {len(inputs) + 1} weights: the bias, then one an input")
    if len(set(inputs)) != len(inputs) or len(inputs) > settings.d:
        raise InputError(f"{name} must have at most d = {settings.d} inputs, all different")
    if max(inputs, default=0) >= settings.N:
        raise InputError(f"{name} uses input {brief(max(inputs))}; they are 0 to {settings.N - 1}")
    # A node of smaller fan-in belongs to the first projection that has its inputs.
    given = dict(zip(inputs, weights[1:], strict=True))
    spare = [i for i in range(settings.d) if i not in given][: settings.d - len(inputs)]
    projection = tuple(sorted([*inputs, *spare]))
    return projection, (weights[0], *(given.get(i, 0 * weights[0]) for i in projection))


def is_in_box(network: Network, p: Parameters) -> bool:
    """A block holds the weight vectors of its whole cone. Only C = 0 leaves some cones out."""
    return p.C > 0 or all(node.weights[0] <= 0 for node, _ in network if isinstance(node, Gate))
