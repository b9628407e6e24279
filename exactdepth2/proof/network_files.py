"""Comparators in files."""

import json
from collections.abc import Mapping

from exactdepth2.data.json_files import read_json, write_whole
from exactdepth2.data.text import source_name
from exactdepth2.errors import located
from exactdepth2.learn.networks import network_from_json
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import Network


def read_network(source: str, settings: Settings) -> Network:
    document = read_json(source)
    with located(source_name(source)):
        return network_from_json(document, settings)


def write_network(path: str, network: Mapping[str, object]) -> None:
    write_whole(path, json.dumps(network, indent=1) + "\n")
