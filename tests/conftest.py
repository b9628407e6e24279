import gc
import json
from typing import NamedTuple

import pytest
from flint import ctx

from exactdepth2.cli.main import execute
from exactdepth2.paper.reals import ARITHMETIC
from exactdepth2.precision import on_balls


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def said(self):
        """Standard error, less the lines that say how a table was read."""
        return "".join(line for line in self.err.splitlines(True) if not line.startswith("Read "))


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


@pytest.fixture
def balls():
    """For tests that give FLINT's numbers to the paper's formulas themselves."""
    with on_balls():
        yield


@pytest.fixture
def arithmetic_put_back():
    """An interrupt inside a context manager's own code can leave Arb's settings in force."""
    before = ARITHMETIC.get(), ctx.prec
    yield
    gc.collect()
    ARITHMETIC.set(before[0])
    ctx.prec = before[1]


@pytest.fixture
def interrupt(monkeypatch):
    """`interrupt("Learning", 3)` presses Ctrl-C in a command, after three steps of that phase."""

    def after(phase, steps, stop=KeyboardInterrupt):
        def track(_, items, heading):
            for count, item in enumerate(items):
                if (heading, count) == (phase, steps):
                    raise stop
                yield item

        monkeypatch.setattr("exactdepth2.cli.output.Terminal.track", track)

    return after
