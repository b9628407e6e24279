"""A sequence and a network that a search found, in the files and the command that replay them."""

import json
import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from exactdepth2.data.json_files import write_whole
from exactdepth2.data.text import read_text, source_name
from exactdepth2.errors import InputError
from exactdepth2.learn.examples import Example
from exactdepth2.learn.networks import network_to_json
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import Network
from exactdepth2.rationals import text


class Replay(NamedTuple):
    rows: list[list[str]]
    """The inputs, then the label."""
    network: dict[str, object]
    command: str
    """For a shell."""


def replayable(
    settings: Settings,
    examples: Sequence[Example],
    network: Network,
    flags: Sequence[str],
    folder: str | None,
) -> Replay:
    """Save the case in `folder`, for `check` with `flags`. With no folder, use here-documents."""
    rows = [[text(value) for value in (*x, y)] for x, y in examples]
    header = [*(f"x{i}" for i in range(1, settings.N + 1)), "y"]
    stored = network_to_json(network, settings)
    table = "".join(",".join(row) + "\n" for row in [header, *rows])
    comparator = json.dumps(stored) + "\n"
    if folder is None:
        data, against = "-", "/dev/fd/3"
        documents = f" <<'TABLE' 3<<'NETWORK'\n{table}TABLE\n{comparator}NETWORK"
    else:
        data, against = _save(folder, {"table.csv": table, "network.json": comparator})
        documents = ""
    words = ["exactdepth2", "check", data, "--against", against, *flags]
    return Replay(rows, stored, shlex.join(words) + documents)


def _save(folder: str, files: dict[str, str]) -> list[str]:
    """Write the files and give their paths. A table bears no mark of ours, so replace nothing."""
    # Without the dot, a command would take a name that starts with "-" for a flag.
    folder = os.path.join(".", folder) if folder.startswith("-") else folder
    contents = {os.path.join(folder, name): content for name, content in files.items()}
    for path in filter(os.path.lexists, contents):
        with suppress(InputError):
            if os.path.isfile(path) and read_text(path) == contents[path]:
                continue
        raise InputError(
            f"{source_name(path)} exists and holds something else; name another folder"
        )
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot make the folder {source_name(folder)}: {error.strerror}"
        ) from None
    for path, content in contents.items():
        write_whole(path, content)
    return list(contents)
