"""A learner reads every later table as it read the first, or says why it cannot."""

import json

import numpy as np
import pandas as pd
import pytest

from exactdepth2 import BatchLearner, InputError, Learner, read_table


def lines(table):
    return table.replace(" / ", "\n") + "\n"


def ran(result):
    assert result.status == 0, result.err
    return result.json


def refusal(result):
    assert (result.status, result.out) == (2, ""), result.err
    return result.err


def as_version_1(path, names, table):
    """Rewrite a saved learner as the first release stored it, which is without a layout."""
    document = json.loads(path.read_text())
    kept = {key: document[key] for key in ("format", "settings", "own", "trials", "xs", "ys")}
    path.write_text(json.dumps(kept | {"version": 1, "names": names, "table": table}))


# The header, the first rows, the later rows, the queries, and the flags.
SPLIT = {
    "positions": ("", "1,2,0,1 / 2,1,1,0", "0,2,9,1", "1,2 / 2,0", "--columns 2,1"),
    "whole queries": ("", "1,2,0,1 / 2,1,1,0", "0,2,9,1", "1,2,7,? / 2,0,7,1", "--columns 2,1"),
    "label first": ("", "1,2,0 / 0,1,1", "1,2,2", "0,2,1 / 1,1,1", "--label 1"),
    "names": ("y,a,b", "1,2,0 / 0,1,1", "1,2,2", "b,y,a / 1,0,2", "--label y"),
    "one name twice": ("a,a,a", "1,2,0 / 0,1,1", "1,2,1", "1,2", ""),
    "scale": ("a,y", "0.5,1 / 1.5,0", "1,1", "0.7", "--scale auto"),
    "classes": ("a,y", "1,cat / 2,dog", "2,dog / 1,bird", "1", "--positive CAT"),
    "categories": ("a,b,y", "u,1,1 / v,2,0", "v,1,1 / ?,1,0", "u,2 / ?,1", "--categories a"),
    "gaps": ("a,y", "1,1 / 2,0", "?,1 / 1,0", "2", "--skip-missing"),
    "only words": ("", "x,o,w / o,x,l / x,x,l", "o,o,w", "x,o", "--categories all --positive w "
                   "--no-header"),
    "numbered": ("2019,2020,5", "1,2,1 / 2,1,0", "1,1,1", "2020,2019 / 1,2", "--header"),
    "libsvm": ("", "1 1:2 3:1 / 0 2:1", "0 2:2 / 1 1:2", "0 1:1 2:1", "--format libsvm"),
    "libsvm from 0": ("", "1 0:2 2:1 / 0 1:1", "0 1:1 2:2", "1:2", "--format libsvm"),
    "only labels": ("", "1 1:2 2:1 / 0 2:1", "0 / 1", "2:2", "--format libsvm"),
    "indices": ("", "1 1:2 3:1 / 0 2:1", "0 1:1 9:2", "1:2 4:1", "--format libsvm --columns 3,1"),
}  # fmt: skip


@pytest.mark.parametrize("case", SPLIT)
@pytest.mark.parametrize("repeats_flags", [False, True])
def test_resuming_and_predicting_give_the_digits_of_one_run(command, case, repeats_flags):
    header, first, later, queries, flags = SPLIT[case]
    files = {"whole": f"{first} / {later}", "first": first, "later": later}
    files = {name: lines(f"{header} / {rows}") for name, rows in files.items()}
    whole = ran(command(f"run whole {flags} --predict q --json", **files, q=lines(queries)))
    ran(command(f"run first {flags} --save kept --json"))
    again = flags if repeats_flags else ""
    resumed = ran(command(f"run later --resume kept {again} --save kept --predict q --json"))
    assert (resumed["total_loss"], resumed["queries"]) == (whole["total_loss"], whole["queries"])
    assert (
        ran(command(f"run --resume kept {again} --predict q --json"))["queries"] == whole["queries"]
    )


@pytest.mark.parametrize("version", [1, 2])
def test_a_query_is_not_picked_from_a_second_time(command, tmp_path, version):
    """The same examples, with their columns already in order, give the expected digits."""
    assert "0.480063" in command("run t --predict q", t=lines("2,1,1 / 1,2,0"), q="1,2\n").out
    command("run t --columns 2,1 --save kept", t=lines("1,2,0,1 / 2,1,1,0"))
    if version == 1:
        as_version_1(tmp_path / "kept", None, {"columns": "2,1"})
    assert "0.480063" in command("run --resume kept --predict q").out


@pytest.mark.parametrize("version", [1, 2])
def test_a_later_libsvm_file_may_be_narrower(command, tmp_path, version):
    dense = lines("2,0,1,1 / 0,1,0,0 / 1,0,2,1 / 0,2,0,0 / 2,0,0,1")
    first, later = lines("1 1:2 3:1 / 0 2:1 / 1 1:1 3:2"), lines("0 2:2 / 1 1:2")
    command("run t --format libsvm --save kept", t=first, later=later, q="0 1:1 2:1\n", dense=dense)
    if version == 1:
        as_version_1(tmp_path / "kept", ["1", "2", "3"], {})
    resumed = command("run later --format libsvm --resume kept --predict q").out
    assert "Total loss 3.514184" in resumed
    assert resumed.split()[-1] == command("run dense --predict q").out.split()[-1]
    assert "0.531729" in command("run --resume kept --predict q").out


@pytest.mark.parametrize(
    ("first", "flags", "later", "more", "cause"),
    [
        ("1 0:2 2:1 / 0 1:1 / 1 0:1 2:2", "--format libsvm", "0 1:1 2:2 3:1", "", "the index 3"),
        ("1 1:2 2:1", "--format libsvm", "0 0:1 1:2", "", "the index 0"),
        ("1,cat / 2,dog", "--positive cat", "1,dog", "--positive dog", "with --positive 'cat'"),
        ("1,cat / 2,dog", "--positive cat", "1,0 / 2,1", "", "as the first table did"),
        ("1,cat / 2,dog", "--positive cat", "1,Cat", "", "one class or several"),
        ("1,1 / 2,0", "", "1,0", "--positive 0", "without --positive"),
        ("x,y / 1,1", "", "x,checked / 1,0", "", "which was 'y'"),
        ("x,y / 1,1", "", "x,y,checked / 1,0,1", "--label checked", "without --label"),
        ("x,y / 1,1", "", "z,y / 1,0", "", "one column named 'x'"),
        ("1,2,1", "", ",a,y / 0,1,1 / 1,2,0", "", "may be an index"),
        ("1,2,0,1", "--columns 2,1", "1,2,1", "", "the first table had 4"),
        ("1,2,0,1", "--columns 2,1", "1,2,0,1", "--columns 1,2", "with --columns '2,1'"),
        ("1,1 / 2,0", "", "1,1", "--categories 1", "without --categories"),
        ("0.1,1", "--scale 10", "0.1,1", "--scale 100", "scale = '10', not '100'"),
    ],
)
def test_another_reading_is_refused(command, first, flags, later, more, cause):
    ran(command(f"run t {flags} --save kept --json", t=lines(first)))
    assert cause in refusal(command(f"run later --resume kept {more}", later=lines(later)))


def test_a_new_column_does_not_become_the_label(command, tmp_path):
    files = {"whole": "x,y / 1,1 / 1,0", "t": "x,y / 1,1", "later": "x,y,checked / 1,0,1"}
    loss = ran(command("run whole --json", **{n: lines(t) for n, t in files.items()}))["total_loss"]
    command("run t --save kept")
    assert ran(command("run later --resume kept --json"))["total_loss"] == loss

    as_version_1(tmp_path / "kept", ["x"], {})
    assert "--label" in refusal(command("run later --resume kept"))
    assert ran(command("run later --resume kept --label y --save new --json"))["total_loss"] == loss
    assert "label in column y" in command("run later --resume new").err


def test_version_1_does_not_know_where_named_columns_were(command, tmp_path):
    command("run t --columns b --save kept", t=lines("a,b,y / 1,2,1"), later="1,2,0\n")
    expected = ran(command("run later --resume kept --json"))
    as_version_1(tmp_path / "kept", ["b"], {"columns": "b"})
    assert "name them with --columns and --label" in refusal(command("run later --resume kept"))
    assert ran(command("run later --resume kept --columns 2 --label 3 --json")) == expected


def test_names_count_from_the_first_table_that_has_them(command):
    files = {"t": "1,2,1\n", "named": "a,b,y\n2,0,0\n", "swapped": "b,a\n1,2\n", "plain": "2,1\n"}
    command("run t --save kept", **files)
    expected = ran(command("run named --resume kept --save kept --predict plain --json"))["queries"]
    assert ran(command("run --resume kept --predict swapped --json"))["queries"] == expected


def test_an_index_is_not_taken_for_the_first_input_of_a_query(command):
    result = command("run t --predict q", t="1,2,1\n", q=lines(",a,b / 0,1,1 / 1,2,0"))
    assert "column 1 has no name and may be an index" in refusal(result)


def test_a_declared_class_stays_the_one_that_is_1(command):
    text = lines(r"@relation r / @attribute x real / @attribute y {'\'a\'',a} / @data / 1,a")
    command("run t --format arff --positive a --save kept", t=text)
    assert read_table("t", like=Learner.load("kept").layout).ys == [1]


def test_a_category_that_was_never_seen_sets_no_input(command):
    files = {"t": lines("a,y / u,1 / v,0"), "coded": lines("1,0,1 / 0,1,0"), "none": "0,0\n"}
    result = command("run t --categories a --predict q --json", **files, q="a\nw\n")
    assert "has not seen, which set none of its inputs: 'w'" in result.err
    assert ran(result)["queries"] == ran(command("run coded --predict none --json"))["queries"]


def test_python_is_warned_of_a_category_that_was_never_seen():
    learner = Learner.fit(read_table(pd.DataFrame({"c": [*"rg"], "y": [1, 0]}), categories="c"))
    with pytest.warns(UserWarning, match="set none of its inputs: 'b'"):
        assert learner.predict(["b"]) == Learner.fit([[0, 1], [1, 0]], [1, 0]).predict([0, 0])


@pytest.mark.parametrize(("first", "later"), [("1", "1.0"), ("red", "Red")])
def test_another_spelling_of_a_category_is_refused(command, first, later):
    command("run t --categories k --save kept", t=lines(f"k,y / {first},1 / 2,0"))
    result = command("run more --resume kept", more=lines(f"k,y / {later},1"))
    assert "spell it as the first table did" in refusal(result)


def test_named_tuples_are_matched_by_name():
    table = frame(["a", "b"], ROWS)
    learner, swapped = Learner.fit(table, YS), list(table[["b", "a"]].itertuples(index=False))
    assert learner.predict_many(swapped) == learner.predict_many(ROWS)
    assert learner.predict(swapped[0]) == learner.predict(ROWS[0])


WORDS = "red,big,1 / blue,small,0"
UNSEEN_FIRST = lines("green,huge" + " / red,big / blue,small" * 3)


def test_a_first_query_of_unseen_categories_is_never_dropped_as_a_header(command):
    line, files = "run t --categories all --predict q --json", {"t": lines(WORDS)}
    assert "remove it, or give --no-header" in refusal(command(line, **files, q=UNSEEN_FIRST))

    coded, asked = lines("0,1,1,0,1 / 1,0,0,1,0"), lines("0,0,0,0" + " / 0,1,1,0 / 1,0,0,1" * 3)
    expected = ran(command("run c --predict p --json", c=coded, p=asked))["queries"]
    assert ran(command(f"{line} --no-header"))["queries"] == expected

    named = f"{line} --header"
    assert "give it the first table's" in refusal(command(named, t=lines(f"a,b,y / {WORDS}")))
    assert ran(command(named, q=f"a,b\n{UNSEEN_FIRST}"))["queries"] == expected


ROWS, YS = [[1, 2], [2, 0], [0, 1]], [1, 0, 1]
KEYS = [["a", "b"], [2019, 2020], [0, 1], [("x", "low"), ("x", "high")], [0.5, 1.5]]


def frame(keys, rows):
    return pd.DataFrame(rows, columns=pd.Index(keys))


def records(keys, rows):
    return np.array(list(map(tuple, rows)), dtype=[(str(key), int) for key in keys])


@pytest.mark.parametrize("keys", KEYS, ids=str)
@pytest.mark.parametrize("kind", [frame, records])
def test_columns_in_python_are_matched_by_any_kind_of_name(kind, keys):
    def rows_of(table):
        return [table.iloc[t] for t in range(len(table))] if kind is frame else list(table)

    xs, swapped = kind(keys, ROWS), kind(keys[::-1], [row[::-1] for row in ROWS])
    plain, named = Learner(2, range=2), Learner(2, range=2)
    list(map(plain.update, ROWS, YS))
    list(map(named.update, rows_of(xs)[:1] + rows_of(swapped)[1:], YS))
    expected = plain.predict_many(ROWS)
    assert plain.predict_many(swapped) != expected
    assert named.predict_many(swapped) == named.predict_many(rows_of(swapped)) == expected
    assert named.predict(swapped[:1]) == expected[0]
    assert BatchLearner(xs, YS).query(swapped[:1]) == BatchLearner(ROWS, YS).query(ROWS[0])


def test_a_frame_that_lacks_a_column_is_refused():
    with pytest.raises(InputError, match="one column named '2020'"):
        BatchLearner(frame([2019, 2020], ROWS), YS).predict_many(frame([2019, 2021], ROWS))


def test_windows_of_a_series_are_taken_in_order():
    series = pd.Series([1, 2, 0, 1], index=[5, 6, 7, 8])
    windows, plain = Learner(2, range=2), Learner(2, range=2)
    for t in range(3):
        window = series.iloc[t : t + 2]
        assert windows.update(window, 1) == plain.update(list(window), 1)


def test_python_reads_through_the_layout_of_a_file(command):
    files = {"t": lines("c,size,y / u,0.1,cat / v,0.2,dog"), "q": lines("c,size / v,0.1")}
    line = "run t --categories c --positive cat --scale 10 --save kept --predict q --json"
    (expected,) = ran(command(line, **files))["queries"]
    learner = Learner.load("kept")
    for query in (
        pd.DataFrame({"size": [0.1], "other": ["?"], "c": ["v"]}),
        [["v", 0.1]],
        read_table("q", labelled=False, like=learner.layout),
        read_table("q", labelled=False, categories="c"),
    ):
        assert list(map(str, learner.predict_many(query))) == [expected["prediction"]]
    assert learner.update(["v", 0.1], "cat") == Learner.load("kept").update(["v", 0.1], 1)


def test_a_label_from_python_that_could_mean_either_is_refused(command):
    command("run t --positive 2 --save kept", t=lines("1,1 / 2,2"))
    with pytest.raises(InputError, match="the label 1 counted as 0"):
        Learner.load("kept").update([1], 1)


def test_python_never_skips_a_query(command):
    command("run t --skip-missing --save kept", t=lines("1,1 / ?,0"))
    with pytest.raises(InputError, match=r"xs\[0\]\[0\]: the value is missing"):
        Learner.load("kept").predict_many([[None], [1]])
