"""The examples in the README and the docs run, and print what they show."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "benchmarks/README.md"]

COMMAND = r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?"
"""A command, what it prints, and the status that `echo $?` shows. Without that, the status is 0."""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("console")
def test_commands_print_what_the_page_shows(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    session = "".join(blocks(page, "console"))
    for command, shown, status in re.findall(COMMAND, session, re.M):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        printed = done.stdout
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
        assert done.returncode == int(status or 0), command


@pages_with("pycon")
def test_python_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    session = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text)
    places = [(page.parent / (name or page.name), anchor) for name, anchor in links]
    folders = "exactdepth2|tests|proofs_checks|examples|benchmarks|docs"
    places += [(ROOT / path, "") for path in re.findall(rf"`((?:{folders})/[\w/.]+)`", text)]
    assert [path for path, _ in places if not path.exists()] == []
    assert [(path.name, at) for path, at in places if at and at not in anchors(path)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_pages_that_the_code_and_stored_reports_name_exist():
    files = [*ROOT.glob("exactdepth2/**/*.py"), *ROOT.glob("tests/data/certificates/*.json")]
    named = {n for file in files for n in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8"))}
    assert "docs/errata.md" in named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = [block for block in blocks(PAGES[0], "sh") if "pytest" in block]
    assert command.strip() in (ROOT / ".ci" / "run").read_text()


def test_the_readmes_first_command_prints_what_it_shows(command):
    *_, line = blocks(PAGES[0], "sh")[0].split("&& .venv/bin/exactdepth2")
    Path("examples").symlink_to(ROOT / "examples")
    status, printed, _ = command(line)
    shown = blocks(PAGES[0], "text")[0]
    assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    assert (status, Path("iris.png").exists()) == (0, True)


@pytest.mark.parametrize("page", ["paper.md", "architecture.md"])
def test_the_maps_name_real_files(page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    for name in re.findall(r"`([\w/]+\.py)`", text):
        assert (ROOT / name).exists() or (ROOT / "exactdepth2" / name).exists(), name
