"""Each next step that a refusal names is taken, and must give what a clean table gives."""

import bz2
import gzip
import lzma
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

CLEAN = "1,1\n2,0\n3,1\n"
ARFF = "@relation r\n@attribute a real\n@attribute y {0,1}\n@data\n" + CLEAN
LIBSVM = "1 1:1\n0 1:2\n1 1:3\n"
ABC = "a,y\n" + CLEAN


def answer(result):
    """What a command found, apart from the scale that it used."""
    assert result.status == 0, result.err
    document = result.json
    document["settings"].pop("scale", None)
    return document


# The table and flags, words of the refusal, and then the flags to add or the edit to make.
HINTS = [
    (ARFF, "", "looks like ARFF; give --format arff", "--format arff"),
    (LIBSVM, "", "looks like LIBSVM; give --format libsvm", "--format libsvm"),
    (CLEAN, "--format libsvm", "--format csv", "--format csv"),
    (CLEAN, "--format arff", "--format csv", "--format csv"),
    ("1\n0\n1\n", "--format libsvm", "has no index:value", ("1\n0\n1\n", LIBSVM)),
    ("note\n" + ARFF, "--format arff", "start a comment with %", ("note", "%note")),
    (ARFF.replace("2,0", "2,0,{1}"), "--format arff", "weight, such as {2}; remove", (",{1}", "")),
    (ARFF.replace("{0,1}", "{1}"), "--format arff", "declare it", ("{1}", "{1,0}")),
    (ARFF.replace("real", "float"), "--format arff", "must be numeric", ("float", "numeric")),
    ("1,a\n2,b\n3,a\n", "", "which of 'a', 'b' is 1 with --positive", "--positive a"),
    ("1,a\n2,b\n3,a\n", "--positive c", "give one of 'a', 'b'", "--positive a"),
    ("1,1\n2,-1\n3,1\n", "", "say which is 1 with --positive", "--positive 1"),
    ("1,1\n0,2\n1,3\n", "", "another column with --label", "--label 1"),
    ("a,1\nb,2\na,3\n", "", "make this the label with --label", "--label 1 --positive a"),
    ("u,1,1\nv,2,0\nw,3,1\n", "", "other columns with --columns", "--columns 2"),
    ("?,1,1\n5,2,0\n5,3,1\n", "", "other columns with --columns", "--columns 2"),
    ("1,1\n2,0\n?,0\n3,1\n", "", "remove the row", ("?,0\n", "")),
    ("1,1\n2x,0\n3,1\n", "", "mend it", ("2x", "2")),
    (",a,y\n0,1,1\n1,2,0\n2,3,1\n", "", "other columns with --columns", "--columns a"),
    ("a,a,y\n0,1,1\n1,2,0\n2,3,1\n", "--columns a", "a position", "--columns 2"),
    (ABC, "--columns b", "one of 'a', 'y'", "--columns a"),
    (ABC, "--columns a,y", "leave it out", "--columns a"),
    (ABC, "--columns a,1", "twice", "--columns a"),
    (ABC, "-P 2", "with --range", "--range 3"),
    (
        "x,1,1\n# 2 retest,2,0\nx,3,1\n",
        "--columns 2",
        "double quotes",
        ("# 2 retest", '"# 2 retest"'),
    ),
    ("x,1,1\nx,2,0\n# x,9,0\nx,3,1\n", "--columns 2", "remove the line", ("# x,9,0\n", "")),
    ('"big\t1\t1\nx\t2\t0\nlast 5"\t3\t1\n', "--columns 2", "remove both quotes", ('"', "")),
    ('"a,9,9\nb",1,1\nx,2,0\nx,3,1\n', "--columns 2", "its line breaks", ("9\nb", "9 b")),
    ('1,1\n"2,0\n3,1\n', "", "remove it", ('"', "")),
    ("'the a' y\n1 1\n2 0\n3 1\n", "", "double quotes", ("'", '"')),
    ("My data set\n1 1\n2 0\n3 1\n", "", "start it with '# '", ("My", "# My")),
    (CLEAN + "the end\n", "", "note with '# '", ("the", "# the")),
    ("a,2\n" + CLEAN, "", "if this row is names, give --header", "--header"),
    ("1.000;1\n2;0\n3;1\n", "", "write 1000 or 1.0000", ("1.000", "1.0000")),
]


@pytest.mark.parametrize(("data", "flags", "words", "step"), HINTS, ids=[h[2] for h in HINTS])
def test_following_a_hint_gives_the_clean_result(command, data, flags, words, step):
    refusal = command(f"run data --json {flags}", data=data)
    assert (refusal.status, words in refusal.err) == (2, True), refusal.err
    if isinstance(step, str):
        flags += f" {step}"
    else:
        data = data.replace(*step)
    followed = answer(command(f"run data --json {flags}", data=data))
    assert followed == answer(command("run data --json", data=CLEAN))


def test_commas_or_spaces_is_settled_either_way(command):
    line = "cells data --columns 1 --scale auto --json"
    refusal = command(line, data="2,5 apples\n").err
    assert "put the line sep=, first, and if spaces do, replace them by semicolons" in refusal
    assert command(line, data="sep=,\n2,5 apples\n").json["settings"]["P"] == "2"
    assert command(line, data="2,5;apples\n").json["settings"]["P"] == "25"


def test_a_plain_table_may_look_like_libsvm(command):
    assert "--format csv" in command("cells data --columns 1", data="7 12:30\n").err
    assert "P = 7" in command("cells data --columns 1 --format csv").out


def test_real_labels_are_sent_to_the_identity(command):
    assert "--transfer identity" in command("run data", data="1,2.5\n").err
    # The first prediction is 0.
    assert float(command("run data --transfer identity --json").json["total_loss"]) == 2.5**2


def test_a_label_that_never_occurs_is_a_warning(command):
    result = command("run data --positive a --json", data="1,class-a\n2,class-a\n")
    assert re.search(r"\nWarning: .*--positive 'a'.*'class-a'\.\n", result.err)
    assert result.json == command("run data --json", data="1,0\n2,0\n").json
    assert "Warning" not in command("run data --positive 0").err


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_packed_file_is_named(command, module):
    Path("data").write_bytes(module.compress(CLEAN.encode()))
    assert "if it is packed, unpack it" in command("run data").err


def test_gzip_is_known_by_its_name(command):
    Path("data").write_bytes(gzip.compress(CLEAN.encode()))
    assert "end its name with .gz" in command("run data").err
    Path("data").rename("data.gz")
    assert command("run data.gz").out == command("run data", data=CLEAN).out != ""
    assert "take .gz off its name" in command("run data.gz", **{"data.gz": CLEAN}).err


@pytest.mark.parametrize(
    "line",
    [
        "check {}",
        "batch {0} --predict {0} --seed 1",
        "expected {} -m 1",
        "compare {} recorded --tolerance 1",
        "fixtures out --from {}",
        "cells {} --columns 1",
        "weights {} --columns 1",
    ],
)
def test_every_command_reads_every_format(command, line):
    expected = answer(command(line.format("data") + " --json", data=CLEAN, recorded="0.5\n" * 3))
    Path("a.arff.gz").write_bytes(gzip.compress(ARFF.encode()))
    assert answer(command(line.format("a.arff.gz") + " --json")) == expected
    assert answer(command(line.format("b") + " --json --format libsvm", b=LIBSVM)) == expected


@pytest.mark.parametrize(
    ("inputs", "flags", "quoted", "factor"),
    [
        (["1.5", "0.125"], "", "'1.5' is", "1000"),
        (["1.5", "0.125"], "--scale 10", "'0.125' times 10 is", "1000"),
        (["1.5", "0.125"], "--scale 100", "'0.125' times 100 is", "1000"),
        (["15", "20"], "--scale -0.1", "'15' times -1/10 is", "-1"),
        (["0.5", "0.04"], "", "'0.5' is", "100"),
        (["4,70", "2"], "", "'4,70' is", "10"),
        (["0.5", "1/3"], "", "'0.5' is", "6"),
        (["0.5", "1/3"], "--scale auto", "'1/3' is", "6"),
        (["0.5", "1/3"], "--scale 10", "'1/3' times 10 is", "30"),
        (["1e-20", "0"], "", "'1e-20' is", str(10**20)),
        (["2", "255"], "--neuron", "'2' is", "1/255"),
        (["20", "255"], "--neuron --scale 0.1", "'20' times 1/10 is", "1/255"),
        (["-2", "-4"], "--neuron", "'-2' is", "-1/4"),
        (["0", "0.5"], "--neuron --transfer threshold", "'0.5' is", "2"),
    ],
)
def test_the_advised_scale_is_right_at_once(command, inputs, flags, quoted, factor):
    refusal = command(f"run data {flags}", data="".join(f"{x};1\n" for x in inputs)).err
    assert quoted in refusal
    assert refusal.endswith(f"as --scale {factor} does\n")
    assert command(f"run data {flags} --scale {factor}").status == 0


@pytest.mark.parametrize(
    ("data", "flags"), [("-1,1\n2,0\n", ""), ("1,1\n2,0\n", "--transfer threshold")]
)
def test_no_scale_is_advised_where_none_helps(command, data, flags):
    refusal = command(f"run data --neuron {flags}", data=data).err
    assert ("--scale" in refusal, "leave out --neuron" in refusal) == (False, True)
    assert command(f"run data {flags}").status == 0


def test_a_factor_too_long_to_type_is_not_advised(command):
    refusal = command("cells data", data="".join(f"1/{n}\n" for n in range(2, 999))).err
    assert refusal.endswith("round the inputs to fewer digits first\n")


@pytest.mark.parametrize("line", ["run data", "cells data --columns 1"])
def test_auto_is_the_least_power_of_ten_and_says_so(command, line):
    auto = command(f"{line} --scale auto --json", data="1.5,0.12345\n0.125,1\n")
    assert auto.err.splitlines()[1:] == ["--scale auto multiplies the inputs by 1000."]
    assert auto.json["settings"]["scale"] == "1000"
    whole = command(f"{line} --json", data="1500,0.12345\n125,1\n")
    assert answer(auto) == whole.json


def test_queries_get_the_training_tables_factor(command):
    line = "batch data --predict q --seed 1 --json"
    auto = command(f"{line} --scale auto", data="0.5,1\n1.5,0\n2.5,1\n", q="1\n1.75\n")
    assert answer(auto) == command(line, data="5,1\n15,0\n25,1\n", q="10\n17.5\n").json


@pytest.mark.parametrize(
    ("data", "flags", "labelled"),
    [
        (CLEAN, "", "2,1\n"),
        (ABC, "", "2,?\n"),
        (CLEAN, "", "a,y\n2,1\n"),
        ("up,x,1\ndown,x,2\nup,x,3\n", "--label 1 --columns 3 --positive up", "up,x,2\n"),
    ],
)
def test_queries_may_keep_their_label(command, data, flags, labelled):
    line = f"batch data --predict q --seed 1 --json {flags}"
    result = command(line, data=data, q=labelled)
    assert "its label is not used" in result.err
    assert result.json == command(line, q="2\n").json


@pytest.mark.parametrize(
    ("data", "queries", "words", "mended"),
    [
        (CLEAN, "2,5,1\n", "those inputs alone", {"q": "2\n"}),
        (ABC, "b\n2\n", "without a header", {"q": "2\n"}),
        ("0,5;1\n", "0,5\n", "sep=; first if they are", {"q": "sep=;\n0,5\n"}),
        (LIBSVM, "2\n", "give it a header", {"q": "a\n2\n"}),
        (LIBSVM, "1 1:2 3:1\n", "add 3:0 to a row", {"data": LIBSVM.replace("1:1", "1:1 3:0")}),
    ],
)
def test_hints_about_queries_work(command, data, queries, words, mended):
    line = "batch data --predict q" + " --format libsvm" * (data == LIBSVM)
    assert words in command(line, data=data, q=queries).err
    assert command(line, **mended).status == 0


@pytest.mark.parametrize(
    ("recorded", "flags", "mended"),
    [("t,p\n1,0.5\n", "--prediction-column p", "{}"), ("0,5\n", "", "sep=;\n{}")],
)
def test_hints_about_predictions_work(command, recorded, flags, mended):
    refusal = command("compare data p", data="1,1\n", p=recorded).err
    assert "--prediction-column, or if its commas are decimal, put the line sep=; first" in refusal
    assert command(f"compare data p {flags}", p=mended.format(recorded)).status == 0


def test_predictions_that_are_all_nan_differ(command):
    assert command("compare data p", data=CLEAN, p="nan\n" * 3).status == 1


def test_hints_about_masses_work(command):
    data = "x,y,p\n0,0,2\n1,1,1\n"
    assert "unless --label names another" in command("expected d -m 1 --mass p", d=data).err
    line = "expected d -m 1 --mass p --label y"
    assert "picks the mass, 'p'; leave it out" in command(f"{line} --columns x,p").err
    assert command(f"{line} --columns x").status == 0


def test_a_dumb_terminal_splits_no_number(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.delenv("LINES", raising=False)
    words = [sys.executable, "-m", "exactdepth2", "run", "-", "--digits", "100"]
    printed = subprocess.run(words, env=os.environ, input=b"1,1\n", capture_output=True).stdout
    assert b"0.5" + b"0" * 99 in printed
