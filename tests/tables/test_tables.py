import io
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import InputError, Learner, LimitError, limits, read_table

read_points = partial(read_table, labelled=False)

INPUTS = [[Fraction(61, 10), 3], [-2, Fraction(1, 4)], [0, 12]]
LABELS = [1, 0, 1]
CLEAN = "a,b,y\n6.1,3,1\n-2,0.25,0\n0,12,1\n"
BODY = CLEAN.removeprefix("a,b,y\n")


def read(content, reader=read_table, **flags):
    data = content.encode() if isinstance(content, str) else content
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return reader("-", **flags)


def saved_by_numpy(**options):
    file = io.StringIO()
    np.savetxt(file, [[6.1, 3, 1], [-2, 0.25, 0], [0, 12, 1]], **options)
    return file.getvalue()


SAME = {
    "clean": CLEAN,
    "no header": BODY,
    "names that are answers": "y,n,t\n" + BODY,
    "no last newline": CLEAN.strip(),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ","),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "bars and decimal commas": BODY.replace(",", "|").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bom, no header": "\ufeff" + BODY,
    "carriage returns": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "title": "Measurements of 1996\n\n" + CLEAN,
    "padded title": "Measurements,,\n,,\n" + CLEAN,
    "comments": "# 1,2,3\n" + CLEAN + "# the end\n",
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
    "truth values": "a,b,y\n6.1,3,TRUE\n-2,1/4,false\n0,12,True\n",
    "single quotes": "".join("'" + line.replace(",", "','") + "'\n" for line in CLEAN.split()),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "the same, no header": BODY.replace(",", " ").replace(".", ","),
    "a row commented out": CLEAN + "# 5,5,0\n",
    "answers as labels": "a,b,y\n6.1,3,y\n-2,1/4,N\n0,12,Yes\n",
    "savetxt": saved_by_numpy(),
    "savetxt with a header": saved_by_numpy(header="a b y"),
}


@pytest.mark.parametrize("form", SAME)
def test_every_ordinary_form_gives_the_same_numbers(form):
    table = read(SAME[form])
    assert (table.xs, table.ys) == (INPUTS, LABELS)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (",a,b,y\n0,6.1,3,1\n1,-2,0.25,0\n2,0,12,1\n", {"columns": "a,b"}),
        ("Y,note,B,A\n1,x,3,6.1\n0,,0.25,-2\n1,NA,12,0\n", {"label": "y", "columns": "a, b"}),
        ("1,6.1,3\n0,-2,0.25\n1,0,12\n", {"label": "1"}),
        (saved_by_numpy(header="a b y"), {"label": "y"}),
        ("a,b,y\n6.1,3,yes\n-2,0.25,no\n0,12,yes\n", {"positive": "YES"}),
        ("6.1,3,1\n-2,0.25,-1\n0,12,1\n", {"positive": "1.0"}),
        ("6.1,3,b\n-2,0.25,a\n0,12,b\n", {"positive": "'b'"}),
        ("'a','b','y'\n" + BODY, {"label": "y", "columns": "a,'b'"}),
        ("# id,n,t,y\nx,6.1,3,1\n# a note\nx,-2,0.25,0\nx,0,12,1\n", {"columns": "n,t"}),
        ('"p, q, r, s\nt",6.1,3,1\nx,-2,0.25,0\nx,0,12,1\n', {"columns": "2,3"}),
        (
            "6.1;3;no, no, no, no, no, no;1\n-2;0.25;t, f, t, f, t, f;0\n0;12;y, n, y, n, y, n;1\n",
            {"columns": "1,2"},
        ),
        (
            '6.1  3  1\t"a b"\n-2  0.25  0\t"c"\n0  12  1\t"d e f"\n',
            {"columns": "1,2", "label": "3"},
        ),
        ("# id,n,t,y\n# a note\nx,6.1,3,1\nx,-2,0.25,0\nx,0,12,1\n", {"columns": "2,3"}),
        ("# old,1,2,3\nid,a,b,y\nx,6.1,3,1\nx,-2,0.25,0\nx,0,12,1\n", {"columns": "a,b"}),
        ('"see\n# 2",6.1,3,1\nx,-2,0.25,0\nx,0,12,1\n', {"columns": "2,3"}),
    ],
)
def test_flags_pick_the_same_numbers(text, flags):
    table = read(text, **flags)
    assert (table.xs, table.ys) == (INPUTS, LABELS)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("0,5\n1,5\n", [(0, 5), (1, 5)]),
        ("sep=;\n0,5\n", [(Fraction(1, 2),)]),
        ("2,5 1,5\n", [(Fraction(5, 2), Fraction(3, 2))]),
        ("2 1,5\n", [(2, Fraction(3, 2))]),
        ("1, 2\n3 ,4\n", [(1, 2), (3, 4)]),
        ("y,n\n", [(1, 0)]),
        ("x\n7\n", [(7,)]),
        ("1.000000000000000001e+00\n", [(1 + Fraction(1, 10**18),)]),
        ("9007199254740993\n", [(2**53 + 1,)]),
    ],
)
def test_narrow_tables_of_points(text, points):
    assert read(text, read_points).xs == list(map(list, points))


def test_a_tables_rows_can_be_given_back_to_its_learner():
    table = read("0.1,1\n0.3,0\n", scale=10)
    by_hand = Learner.fit([[1], [3]], [1, 0], range=100).predict([1])
    assert table.xs == [[Fraction(1, 10)], [Fraction(3, 10)]]
    assert Learner.fit(table, range=100).predict(table.xs[0]) == by_hand


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (",a,y\n0,5,1\n1,6,0\n", {}, "column 1 has no name"),
        ('"","a","y"\n"1",5,1\n', {}, "row.names=FALSE"),
        ('"a" "y"\n"1" 5 1\n"2" 6 0\n', {}, "unnamed index"),
        ("a,b,y\n1,2,1\n\n1,,0\n", {}, 'row 4, column "b": the value is missing'),
        ("a,b,y\n1,NA,1\n", {}, "missing"),
        ("a,b,y\n1,2,1\n1,0\n3,4,1\n", {}, "row 3: expected 3 cells"),
        ("a,y\n1,up\n2,down\n", {}, "which of 'up', 'down' is 1 with --positive"),
        ("a,y\n1,yes\n2,no\n", {"positive": "ja"}, "give one of 'yes', 'no'"),
        ("a,y\n1,NA\n2,EU\n", {"positive": "NA", "skip_missing": True}, "marks a missing value"),
        ("a,y\n1,1\nn,0\n", {}, "row 3, column \"a\": 'n' is not a number"),
        ("a,y\ny,1\n?,0\n", {}, "row 3.*missing"),
        ("maybe,n,y\ny,n,y\nn,n,y\n", {}, "row 1, column 1"),
        ("#\ta\ty\n1\t5\t1\n2\t6\t0\n", {}, "column 1 has no name"),
        ("note,a,y\nx,1,1\n# 2 retest,2,0\n", {"columns": "a"}, "row 3 starts as a comment"),
        ("# 1,1,1\nx,2,0\n", {"columns": "2"}, "row 1 starts as a comment"),
        ("y,a\nup,1\n# 1,2\n", {"label": "y", "positive": "up"}, "row 3 starts as a comment"),
        ('a\tn\ty\n1\t"big\t1\n2\tx\t0\n3\tlast 5"\t1\n', {"columns": "a"}, "closes on row 4"),
        ('a,y,note\n1,1,"\n2,0,"\n3,1,x\n', {"columns": "a", "label": "y"}, "closes on row 3"),
        ('"big 1 1\nlast" 3 1\n', {"columns": "2"}, "closes on row 2"),
        ("6l,3,1\n2,4,0\n", {}, "row 1, column 1"),
        ("x,3,1\n2,4,0\n", {}, "row 1, column 1"),
        ("1O,yes\n2,no\n", {"positive": "yes"}, "row 1, column 1"),
        ("a,y\nmm,class\n1,0\n", {}, "row 2"),
        ("a;y\n1.234;1\n2,5;0\n", {}, "thousands"),
        ('a,y\n"1,234",1\n', {}, "thousands"),
        ('a,y\n1,1\n"2,0\n', {}, "quote"),
        ("a,a,y\n1,2,1\n", {"columns": "a"}, "both named"),
        (CLEAN, {"label": "z"}, "no column 'z'"),
        (CLEAN, {"columns": "a,y"}, "picks the label"),
        ("1\n2\n", {}, "one column"),
        ("a,y\n", {}, "no rows"),
        ("yes\nno,1,1\n", {}, "row 1: expected 3 cells"),
        ("u,,\nu,1,1\n", {"categories": "1"}, "row 1, column 2: the value is missing"),
        ("a,y\nu,1\na,y\nv,0\n", {"categories": "a"}, "row 3 repeats the header"),
        (CLEAN.encode("utf-16"), {}, "not UTF-8"),
    ],
)
def test_what_is_ambiguous_names_its_cause(text, flags, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **flags)


@pytest.mark.parametrize("text", ["2,5 1,5\n3,5 4,5\n", "2,5 1,5 up\n3,5 4,5 down\n"])
def test_a_picked_column_keeps_its_decimal_commas(text):
    assert read(text, read_points, columns="1").xs == [[2.5], [3.5]]


@pytest.mark.parametrize("above", ["", "a,b,c\n", "a,b,y\n", "Votes\n\nx,y,class\n"])
@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("words", [("y", "n"), ("Yes", "No"), ("t", "f"), ("'y'", "'n'")])
def test_a_table_of_answers_has_no_number_to_go_by(above, separator, words):
    rows = "{0},{1},{0}\n{1},{1},{1}\n{0},{0},{1}\n".format(*words)
    table = read((above + rows).replace(",", separator))
    assert (table.xs, table.ys) == ([[1, 0], [0, 0], [1, 1]], [1, 0, 0])


def test_positive_is_one_class_against_the_rest():
    table = read("type 1 a,n,y\ntype 2 a,y,y\ntype 3 a,n,n\n", label="1", positive="type 2 a")
    assert (table.xs, table.ys) == ([[0, 1], [1, 1], [0, 0]], [0, 1, 0])
    assert table.notes == ["Note: --positive 'type 2 a' is 1, and 'type 1 a', 'type 3 a' are 0."]


@pytest.mark.parametrize("header", ["", "prediction\n", "y\n"])
@pytest.mark.parametrize("cells", [["nan"], ["NaN", "-nan", "inf"], ["nan"] * 300])
def test_predictions_may_all_be_nan(command, header, cells):
    """Each is a prediction that differs, and none is taken for a header."""
    result = command("compare t p", t="1,1\n" * len(cells), p=header + "\n".join(cells))
    assert result.status == 1, result.err


def test_the_limit_on_digits_counts_the_scale_that_auto_finds(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_DIGITS", 200)
    assert read("1e-90,1\n1,1\n", scale="auto").scale == 10**90
    with pytest.raises(LimitError, match="200 digits"):
        read("1e-90,1\n" + "1,1\n" * 3, scale="auto")


def test_a_name_cannot_steer_the_terminal():
    assert "\x1b" not in str(read("a\x1b[2J,y\n1,0\n"))
    with pytest.raises(InputError) as refusal:
        read("a\x1b[2J,b,y\nu,1,0\n")
    assert "\x1b" not in str(refusal.value)


@pytest.mark.parametrize(
    ("limit", "text"), [("FILE_BYTES", CLEAN), ("TABLE_LINES", CLEAN), ("TABLE_DIGITS", "1e9,1")]
)
def test_limits(monkeypatch, limit, text):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(LimitError, match="limit of 3"):
        read(text)


@given(
    st.lists(st.tuples(*[st.integers(-(10**20), 10**20)] * 3), min_size=1, max_size=5),
    st.sampled_from([",", ";", "\t", " "]),
    st.sampled_from([[], [("a", "b", "c")], [("A title",), ("a", "b", "c")]]),
)
def test_no_row_is_lost(rows, separator, above):
    text = "\n".join(separator.join(map(str, row)) for row in [*above, *rows])
    assert read(text, read_points).xs == list(map(list, rows))


PIECES = st.sampled_from(
    [*",;\t \n\n\r\"#.-/e019ayn:'\0é٣", "sep=", "true", "NA", "1e99999", "\ufeff"]
)


@settings(max_examples=600)
@given(
    st.lists(PIECES, max_size=25).map("".join) | st.binary(max_size=20),
    st.dictionaries(st.sampled_from(["label", "columns", "positive", "categories"]), PIECES),
)
def test_any_file_gives_a_rectangle_or_a_refusal(content, flags):
    with suppress(InputError, LimitError):
        table = read(content, **flags)
        assert len(table.xs) == len(table.ys) > 0
        assert {len(row) for row in table.xs} == {table.layout.inputs}
