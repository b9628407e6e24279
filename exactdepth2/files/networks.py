"""Comparators in files."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from exactdepth2.errors import InputError, located
from exactdepth2.files.documents import read_json, write_whole
from exactdepth2.files.text import source_name
from exactdepth2.learning.network import FORMAT, Network, network_from_json
from exactdepth2.learning.settings import Settings


def read_network(source: str, settings: Settings) -> Network:
    document = read_json(source)
    with located(source_name(source)):
        return network_from_json(document, settings)


def require_replaceable(path: str) -> None:
    """Saving may replace a network that was saved before, and nothing else."""
    if not Path(path).absolute().parent.is_dir():
        raise InputError(f"cannot write {source_name(path)}: its folder does not exist")
    if Path(path).exists():
        with suppress(InputError):
            document = read_json(path)
            if isinstance(document, dict) and document.get("format") == FORMAT:
                return
        raise InputError(f"{source_name(path)} exists and is not a saved network; name another")


def write_network(path: str, network: Mapping[str, object]) -> None:
    write_whole(path, json.dumps(network, indent=1) + "\n")
