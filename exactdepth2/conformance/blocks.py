"""The protocol's `blocks` request: a client's own blocks, read exactly and checked for form."""

from typing import NamedTuple

from flint import fmpq

from exactdepth2.conformance import play
from exactdepth2.conformance.play import Ask
from exactdepth2.conformance.play import start as start
from exactdepth2.conformance.process import ClientError
from exactdepth2.errors import shown
from exactdepth2.learn.settings import Settings


class ClientBlock(NamedTuple):
    """As in a fixture's `steps`, except that `volume` may be in any unit."""

    inputs: tuple[int, ...]
    label: str
    volume: fmpq
    plus: fmpq
    minus: fmpq


def ask_blocks(ask: Ask, settings: Settings) -> list[ClientBlock]:
    """The blocks of a client that offered them, sorted by projection and then by label."""
    listed = play.field(ask({"op": "blocks"}), "blocks", list)
    if not listed:
        raise ClientError("the client's list of blocks is empty")
    blocks: dict[tuple[tuple[int, ...], str], ClientBlock] = {}
    for position, entry in enumerate(listed):
        try:
            block = _read(entry, settings)
            if (block.inputs, block.label) in blocks:
                raise ClientError("an earlier block has the same inputs and label")
            if len(block.label) != len(listed[0]["label"]):
                raise ClientError("its label is not as long as that of blocks[0]")
        except ClientError as error:
            raise ClientError(f"in the client's blocks[{position}], {error}") from None
        blocks[block.inputs, block.label] = block
    return [blocks[key] for key in sorted(blocks)]


def _read(entry: object, settings: Settings) -> ClientBlock:
    if not isinstance(entry, dict):
        raise ClientError(f"{shown(entry)} is not an object")
    if missing := [name for name in ClientBlock._fields if name not in entry]:
        raise ClientError(f'"{missing[0]}" is missing')
    inputs, label = entry["inputs"], entry["label"]
    if not (
        isinstance(inputs, list)
        and len(inputs) == settings.d
        and all(type(i) is int and 0 <= i < settings.N for i in inputs)
    ):
        raise ClientError(
            f'"inputs" must list {settings.d} of the numbers from 0 to {settings.N - 1}, '
            f"not {shown(inputs)}"
        )
    if not isinstance(label, str) or label.strip("01") or (label and settings.neuron):
        wanted = '"" for a neuron' if settings.neuron else "a string of 0s and 1s"
        raise ClientError(f'"label" must be {wanted}, not {shown(label)}')
    numbers = {name: play.number(entry[name], f'"{name}"') for name in ("volume", "plus", "minus")}
    for name, value in numbers.items():
        if value < 0:
            raise ClientError(f'"{name}" is negative: {shown(entry[name])}')
    if numbers["volume"] == 0:
        raise ClientError('"volume" is 0; leave empty blocks out')
    return ClientBlock(tuple(sorted(inputs)), label, **numbers)
