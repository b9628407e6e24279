"""Categories, classes, headers and gaps: each table must give what one encoded by hand gives."""

import shlex
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from exactdepth2 import InputError, check, read_table
from exactdepth2.cli.main import execute


def arff(attributes, rows):
    declared = "".join(f"@attribute a{i} {kind}\n" for i, kind in enumerate(attributes))
    return f"@relation r\n{declared}@data\n" + rows.replace(" / ", "\n") + "\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **keywords):
        path = tmp_path / ("t.arff" if text.startswith("@") else "t.csv")
        path.write_text(text.replace(" / ", "\n") + "\n")
        return read_table(path, **keywords)

    return read


@pytest.mark.parametrize(
    ("header", "keywords"),
    [("0,1,2,0", {}), ("0,1,2,target", {"positive": 1}), ("2019,2020,2021,won", {"positive": 1})],
)
def test_a_header_that_is_mostly_numbers_is_not_learnt(read, header, keywords):
    text = f"{header} / 3,4,1,1 / 2,1,0,-1"
    with pytest.raises(InputError, match="it works with --header"):
        read(text, **keywords)
    assert read(text, header=True, **keywords).xs == [[3, 4, 1], [2, 1, 0]]


@pytest.mark.parametrize("name", ["Unnamed: 0", "index", "level_0", "...1"])
def test_a_frames_index_is_not_learnt(name):
    frame = pd.DataFrame({name: [0, 1, 2], "a": [5, 3, 1], "y": [1, 0, 1]})
    with pytest.raises(InputError, match="may be an index"):
        read_table(frame)
    with pytest.raises(InputError, match="may be an index"):
        check(frame[[name, "a"]], frame["y"])
    assert read_table(frame, columns="a").xs == [[5], [3], [1]]


@pytest.mark.parametrize("cells", [("50%", "20%"), ("$50", "$20"), ("5 €", "2 €")])
def test_amounts_are_not_offered_as_categories(read, cells):
    with pytest.raises(InputError, match=r"or its unit$"):
        read("a,y / {},1 / {},0".format(*cells))


GENOTYPES, CODES = "1,AA / 2,Aa / 3,aa", "1,1.1 / 2,1.10 / 3,2"


@pytest.mark.parametrize(
    ("text", "positive", "ys"),
    [
        (GENOTYPES, "'aa'", [0, 0, 1]),
        (CODES, "'1.1'", [1, 0, 0]),
        (CODES, "2.0", [0, 0, 1]),
        (arff(["real", "{a,A}"], "1,a / 2,A"), "A", [0, 1]),
        (arff(["real", "{na,k}"], "1,na / 2,k"), "na", [1, 0]),
        (arff(["real", "{'?',k}"], "1,'?' / 2,k"), "?", [1, 0]),
        *(
            (arff(["real", r"{'\'good\'','\'bad\''}"], r"1,'\'bad\'' / 2,'\'good\''"), good, [0, 1])
            for good in ("good", "'good'")
        ),
        (arff(["real", r"{'\'a\'',a}"], r"1,a / 2,'\'a\''"), "'a'", [0, 1]),
    ],
)
def test_positive_picks_one_spelling(read, text, positive, ys):
    assert read(text, positive=positive).ys == ys


@pytest.mark.parametrize(("text", "positive"), [(GENOTYPES, "aa"), (CODES, "1.1")])
def test_spellings_are_never_merged(read, text, positive):
    with pytest.raises(InputError, match=f"one class or several(.|\n)*--positive \"'{positive}'\""):
        read(text, positive=positive)


@pytest.mark.parametrize(
    ("kind", "cells", "keywords", "names", "xs"),
    [
        ("{f,n,a}", "f n", {}, "a0=f a0=n a0=a", [[1, 0, 0], [0, 1, 0]]),
        ("{f,n}", "f n", {}, "a0=f a0=n", [[1, 0], [0, 1]]),
        ("{a,A}", "A ?", {}, "a0=a a0=A", [[0, 1], [0, 0]]),
        ("{na,null}", "na null", {}, "a0=na a0=null", [[1, 0], [0, 1]]),
        ("{t}", "t ?", {}, "a0=t", [[1], [0]]),
        ("{y,n}", "n y", {}, "a0", [[0], [1]]),
        ("{TRUE,FALSE}", "TRUE FALSE", {}, "a0", [[1], [0]]),
        ("{2,4,6}", "6 2", {}, "a0", [[6], [2]]),
        ("{y,n}", "n ?", {"categories": "a0"}, "a0=y a0=n", [[0, 1], [0, 0]]),
        ("{4,2}", "2 2", {"categories": "all"}, "a0=4 a0=2", [[0, 1], [0, 1]]),
        ("real", "10 9", {"categories": [1]}, "a0=9 a0=10", [[0, 1], [1, 0]]),
    ],
)
def test_the_declaration_decides(read, kind, cells, keywords, names, xs):
    table = read(arff([kind, "{0,1}"], " / ".join(f"{c},1" for c in cells.split())), **keywords)
    assert (table.layout.names, table.xs) == (tuple(names.split()), xs)


@pytest.mark.parametrize("text", [arff(["real", "{f,n,a}"], "1,f / 2,f"), "1,f / 2,n / 3,f"])
def test_letters_that_are_not_opposites_are_not_answers(read, text):
    with pytest.raises(InputError, match="--positive"):
        read(text)


BOARDS = [(*row, "won" if row.count("x") > 1 else "lost") for row in product("xob", repeat=3)]


@pytest.mark.parametrize("header", ["", "left,middle,right,result\n"])
@pytest.mark.parametrize("separator", ",;\t| ")
def test_a_table_of_words_alone_equals_its_dummies_in_pandas(read, header, separator):
    text = (header + "\n".join(map(",".join, BOARDS))).replace(",", separator)
    table, frame = read(text, categories="all", positive="won"), pd.DataFrame(BOARDS)
    assert table.xs == pd.get_dummies(frame[[0, 1, 2]]).to_numpy().tolist()
    assert table.ys == list(frame[3] == "won")


MIXED = "size,colour,y\n0.1,red,1\n?,red,0\n0.2,blue,0\n0.3,,1\n0.1,blue,?\n"


@pytest.mark.parametrize(
    ("flags", "by_hand"),
    [
        ("--categories colour --skip-missing --scale 10", "1,0,10,1\n2,10,0,0\n"),
        ("--columns size --skip-missing --scale auto", "1,1\n2,0\n3,1\n"),
    ],
)
@pytest.mark.parametrize("line", ["run {}", "check {}", "expected {} -m 1"])
def test_commands_give_what_the_encoded_table_gives(command, line, flags, by_hand):
    result = command(f"{line.format('t')} {flags} --json", t=MIXED)
    found, rows = result.json, by_hand.count("\n")
    assert f"{rows} rows ({5 - rows} more left out for missing values)" in result.err
    del found["settings"]["scale"]
    assert found == command(f"{line.format('t')} --json", t=by_hand).json


def test_a_frame_takes_the_same_keywords():
    frame = pd.DataFrame({"y": ["up", "down", "up"], "c": ["u", None, "v"], "n": [1, 2, 0]})
    table = read_table(frame, label="y", positive="up", categories=["c"])
    assert check(table) == check([[1, 0, 1], [0, 0, 2], [0, 1, 0]], [1, 0, 1])
    with pytest.raises(InputError, match="use read_table with categories"):
        check(frame[["c", "n"]], [1, 0, 1])


@pytest.mark.parametrize(
    ("text", "as_header", "as_data"),
    [
        ("0,1,2 / 3,1,1", [[3, 1]], [[0, 1], [3, 1]]),
        ("0,1,2,a / 3,1,1,b", [[3, 1, 1]], [[0, 1, 2], [3, 1, 1]]),
        ("7,a" + " / 1,b / 2,c" * 5, [[1], [2]] * 5, [[7]] + [[1], [2]] * 5),
    ],
)
def test_a_first_row_that_may_be_either_is_left_to_the_user(read, text, as_header, as_data):
    positive = "b" if "b" in text else None
    with pytest.raises(InputError, match="--header or --no-header"):
        read(text, positive=positive)
    assert read(text, positive=positive, header=True).xs == as_header
    assert read(text, positive=positive, header=False).xs == as_data


@pytest.mark.parametrize("text", [",0,1,2 / 0,5,5,1", "red,small,up / blue,big,down"])
def test_other_doubtful_first_rows(read, text):
    with pytest.raises(InputError, match="--header or --no-header"):
        read(text, columns="2", categories="all", positive="up")


@pytest.mark.parametrize("name", ["id", "Index", "row_id", "PassengerId"])
@pytest.mark.parametrize("numbers", [[0, 1, 2], [3, 1, 2], range(0, 60, 3)])
def test_a_column_that_numbers_the_rows_is_learnt_only_on_request(read, name, numbers):
    text = f"{name},a,y" + "".join(f" / {number},5,1" for number in numbers)
    with pytest.raises(InputError, match=r"--columns a$"):
        read(text)
    assert read(text, columns=[name, "a"]).xs == [[number, 5] for number in numbers]


@pytest.mark.parametrize("text", ["index,y / 7,1 / 2,0 / 7,1", "grid,y / 1,1 / 2,0 / 3,1"])
def test_a_name_or_a_count_alone_makes_no_index(read, text):
    assert read(text).layout.inputs == 1


def test_categories_that_look_alike_are_kept_apart_and_named(read):
    table = read("c,y / red,1 / Red,0 / \u00e9,1 / e\u0301,0", categories="c")
    assert table.xs == [[0, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 1]]
    assert table.notes == ["Note: 'Red', 'red' look alike, but each is a category of its own."]


def test_bars_separate_cells(read):
    assert read("2,5|1,5", labelled=False).xs == [[2.5, 1.5]]


REMARKS = "".join(f"{t},note {t},{'uv'[t % 2]},{t % 3}.5,{'ab'[t % 2]}\n" for t in range(12))
NEEDY = {
    "--format libsvm --positive 1 --scale 10": "+1 1:0.5\n-1 2:1\n",
    "--positive 1 --scale 10": "0.5,1\n1.5,-1\n",
    "--format arff --skip-missing --positive d": arff(["{n,y}", "{d,r}"], "y,d / ?,r / n,r"),
    "--categories all --positive won": "".join(",".join(row) + "\n" for row in BOARDS),
    "--columns c,x --categories c --skip-missing --positive a --scale 10": (
        "id,remark,c,x,y\n" + REMARKS + "12,last,u,?,a\n"
    ),
    "--columns b": "a,b,y\n?,1,1\n?,2,0\n",
    "--header": "0,1,2\n3,1,1\n",
    "--positive \"'aa'\"": "1,aa\n2,AA\n",
    "--categories all --positive '$(echo no)'": "it's,y\nu,$(echo no)\nu,b\nv,b\nv,b\n",
}


@pytest.mark.parametrize("flags", NEEDY)
def test_one_refusal_gives_a_command_that_works(command, flags):
    given = "--header " if "echo" in flags else ""
    refused = command(f"run t {given}-d 1", t=NEEDY[flags])
    advised = refused.err.splitlines()[-1].strip()
    assert (refused.status, advised) == (2, f"exactdepth2 run t {given}-d 1 {flags}")
    assert execute(shlex.split(advised)[1:]) == 0


@pytest.mark.parametrize(
    ("line", "text", "said"),
    [
        (
            "run",
            "a,b,y\n1,2,1\n",
            "1 row; 2 inputs from columns a, b; label in column y, as a number",
        ),
        (
            "check",
            "1,no\n2,Yes\n",
            "2 rows; 1 input from column 1; label in column 2, with 'Yes' as 1",
        ),
        (
            "run --format libsvm --positive 1",
            "+1 7:1\n-1\n",
            "2 rows; 7 inputs from columns 1, 2, ..., 7; the label, with '1' as 1",
        ),
        ("cells --categories 1 --no-header", "u\nv\n", "2 rows; 2 inputs from column 1"),
    ],
)
def test_a_command_says_how_it_read_the_table(command, line, text, said):
    assert command(f"{line} t", t=text).err == f"Read t: {said}.\n"


def test_python_is_silent_and_a_table_says_the_same(capsys):
    table = read_table(Path(__file__).parents[2] / "examples" / "iris_mm.csv")
    assert "iris_mm.csv: 100 rows; 4 inputs from columns sepal_length, " in str(table)
    assert capsys.readouterr() == ("", "")
