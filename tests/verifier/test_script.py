"""The file by itself, as a referee runs it."""

import ast
import os
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest

from tests.verifier.made import CONFIRMED, STORED

SOURCE = files("exactdepth2").joinpath("verify.py").read_text("utf-8")


def run(folder, name, source=SOURCE, flags=("-I", "-S"), **environment):
    (folder / "verify.py").write_text(source, "utf-8")
    shutil.copy(STORED / f"{name}.json", folder / "certificate.json")
    arguments = [sys.executable, *flags, folder / "verify.py"]
    return subprocess.run(arguments, capture_output=True, text=True, env=os.environ | environment)


def test_it_is_short_and_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(SOURCE)))
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    names |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names
    assert SOURCE.count("\n") <= 1200


def test_it_reads_the_certificate_beside_it(tmp_path):
    done = run(tmp_path, "winnow")
    assert (done.returncode, CONFIRMED in done.stdout, done.stderr) == (0, True, "")


def test_a_terminal_needs_no_mathematical_signs(tmp_path):
    done = run(tmp_path, "errata-two", flags=["-S"], PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_command_runs_no_code_from_the_folder(command, tmp_path):
    assert run(tmp_path, "winnow", "raise SystemExit(7)").returncode == 7
    assert CONFIRMED in command("verify .").out


@pytest.mark.parametrize(
    ("name", "old", "new", "status", "message"),
    [
        ("own-settings", "width, signs = 2 * C + 1", "width, signs = 2 * C", 1, "do not sum"),
        ("errata", "(k, 354)", "(k, 353)", 1, "breaks its premises"),
        ("errata", "(Fraction(45),", "(Fraction(44),", 1, "E8 holds"),
        ("winnow-conflicts", "20_000, 1_000_000", "20_000, 1", 3, "passed 1 branches"),
        ("winnow", "20_000, 1_000_000", "20_000, 1", 3, "too many sums"),
        ("winnow", "10**11", "1", 2, "days of work"),
        ("printed-neuron", '["digits"] + 30', '["digits"] - 27', 0, CONFIRMED),
        ("own-settings", "return not coprime", "return False", 3, "too close to call"),
    ],
)
def test_a_guard_that_no_small_file_reaches(name, old, new, status, message, tmp_path):
    """Each is reached by lowering a limit, or by planting a mistake in the verifier itself."""
    assert SOURCE.count(old) == 1
    done = run(tmp_path, name, SOURCE.replace(old, new).replace("2000", "100"))
    assert (done.returncode, message in done.stdout + done.stderr) == (status, True), done
