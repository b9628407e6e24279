import json
from typing import NamedTuple

import pytest

from exactdepth2.cli.main import execute


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, after writing each keyword's text to that file."""
    monkeypatch.chdir(tmp_path)

    def run(line, **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        status = execute(line.split())
        return Result(status, *capsys.readouterr())

    return run
