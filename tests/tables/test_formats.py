"""ARFF, LIBSVM and gzip give the numbers that a plain table does."""

import gzip
from contextlib import suppress
from fractions import Fraction
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from exactdepth2 import InputError, LimitError, limits, read_table

read_points = partial(read_table, labelled=False)

INPUTS = [[Fraction(61, 10), 0, 1], [0, 0, 0], [0, -12, 1]]
HEAD = """% Made up.
@RELATION 'three rows'

@attribute 'the a' REAL  % a comment
@ATTRIBUTE\tb\tinteger [-20,20]
@attribute c{n,y}
@attribute class { 'it\\'s, 5%', up, down }
@data
"""
FULL = HEAD + "6.1,0,y,up\n% 1,1,y,up\n0, 0, 'n', 'it\\'s, 5%'\n\n0\t-12\ty\t\"up\" % last\n"
SPARSE = HEAD + "{0 6.1, 2 y, 3 up}\n{}\n{1 -12,2 'y',3 up}\n"
LIBSVM = "+1 1:6.1 3:1 \n-1\n1 qid:4 2:-12\t3:1 # a comment\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(data)
        return str(tmp_path / name)

    return save


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("a.arff", FULL, {"positive": "up"}),
        ("a.ARFF", "\ufeff" + FULL.replace("\n", "\r\n"), {"positive": "up"}),
        ("a.arff", SPARSE, {"positive": "up", "columns": "the a,b,3"}),
        ("a.txt", SPARSE, {"positive": "up", "format": "arff"}),
        ("a", LIBSVM, {"positive": "1", "format": "libsvm"}),
        ("a", "1 0:6.1 2:1\n0\n1 2:1 1:-12\n", {"format": "libsvm", "columns": "0,1,2"}),
        ("a.csv", "6.1,0,1,1\n0,0,0,0\n0,-12,1,1\n", {}),
    ],
    ids=range(7),
)
def test_every_format_gives_the_same_numbers(saved, suffix, name, text, flags):
    table = read_table(
        saved(name + suffix, gzip.compress(text.encode()) if suffix else text), **flags
    )
    assert (table.xs, table.ys) == (INPUTS, [1, 0, 1])


def test_a_sparse_row_omits_the_first_nominal_value(saved):
    path = saved("a.arff", SPARSE.replace("{n,y}", "{y,n}"))
    table = read_table(path, positive="it's, 5%", columns="c")
    assert (table.xs, table.ys) == ([[1]] * 3, [0, 1, 0])


def test_the_label_of_libsvm_is_no_coordinate(saved):
    assert read_points(saved("a", LIBSVM), format="libsvm").xs == INPUTS


@pytest.mark.parametrize("text", ["-1 2:5\n", "2:5\n", "0,5,0\n", "a,b,c\n0,5,0\n"])
def test_queries_get_the_columns_of_a_libsvm_table(saved, text):
    training = read_table(saved("a", LIBSVM), format="libsvm")
    assert read_points(saved("q", text), like=training.layout).xs == [[0, 5, 0]]


def test_queries_count_from_zero_if_the_training_table_does(saved):
    training = read_table(saved("a", "1 0:1 1:1\n"), format="libsvm")
    assert read_points(saved("q", "1 1:5\n"), like=training.layout).xs == [[0, 5]]


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("arff", HEAD + "?,0,y,up\n", 'row 9, column "the a": the value is missing'),
        ("arff", HEAD + "{3 ?}\n", 'column "class": the value is missing'),
        ("arff", HEAD + "1,,y,up\n", "row 9: expected 4 values"),
        ("arff", HEAD + "1,0,y,u\n", "'u' is not declared"),
        ("arff", HEAD + "1,0,y,'up\n", "quote"),
        ("arff", HEAD + "1,0,y,up,{2}\n", "weight"),
        ("arff", HEAD + "{4 1}\n", "from 0 to 3"),
        ("arff", HEAD + "{0 1, 0 2}\n", "twice"),
        ("arff", HEAD + "{0 1, 1}\n", "sparse row"),
        ("arff", HEAD + "{0 1, 1 2\n", "sparse row"),
        ("arff", HEAD, "rows below"),
        ("arff", "@attribute bag relational\n", "type of 'bag'"),
        ("libsvm", "1 1:1\n1 1:1 1:2\n", "row 2.*twice"),
        ("libsvm", "1,2 1:1\n", "one label"),
        ("libsvm", "1 1:1 2\n", "index:value"),
        ("libsvm", "1 1:x 2:1\n", 'row 1, column "1"'),
        ("libsvm", "1:1\n", 'column "label": the value is missing'),
    ],
    ids=range(17),
)
def test_a_fault_is_named(saved, format, text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved("a", text), format=format, positive="up")


def test_a_position_is_no_index(saved):
    with pytest.raises(InputError, match="no column '2'"):
        read_table(saved("a", "1 0:1 1:1\n"), format="libsvm", columns="2")


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-9], lambda b: b[:10] + b"\xff" * 9, lambda b: b[:-5] + b"12345"]
)
def test_a_damaged_gzip_file_gives_no_rows(saved, damage):
    with pytest.raises(InputError, match="not a whole gzip file"):
        read_table(saved("a.gz", damage(gzip.compress(b"1,1\n" * 99))))


def test_limits_apply_to_what_a_file_expands_to(saved, monkeypatch):
    with pytest.raises(LimitError, match="5,000,000 cells"):
        read_table(saved("a", "1 999999999999:1\n"), format="libsvm")
    monkeypatch.setattr(limits, "TABLE_CELLS", 200)
    with pytest.raises(LimitError, match="200 cells"):
        read_table(saved("a.arff", HEAD + "{}\n" * 51))
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    assert len(read_table(saved("a.gz", gzip.compress(b"1,1\n" * 25))).ys) == 25
    with pytest.raises(LimitError, match="once unpacked, is past the limit of 100 bytes"):
        read_table(saved("a.gz", gzip.compress(b"1,1\n" * 26)))


PIECES = st.sampled_from([*", \n{}'\"\\%#?:013y", "up", " 1:1", "@attribute ", "@data\n", " real"])


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from([("arff", ""), ("arff", HEAD), ("libsvm", "")]),
    st.lists(PIECES, max_size=12).map("".join),
)
def test_any_file_gives_a_rectangle_or_a_refusal(saved, start, text):
    with suppress(InputError, LimitError):
        table = read_table(saved("a", start[1] + text), format=start[0], positive="up")
        assert {len(row) for row in table.xs} == {table.layout.inputs}
