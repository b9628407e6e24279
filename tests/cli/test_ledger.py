"""`check --ledger`, and `report.ledger`."""

import csv
import pickle
from decimal import Context
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

from exactdepth2 import InputError, check

TABLE = "x,y\n0,1\n1,1/2\n"


def ledger(name="out.csv"):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def test_the_first_trial_by_hand(command):
    """The box of area 9 is cut into 6 and 3. The empty comparator's padding lies in the larger."""
    line = "check data -C 1 -U 1 --against net --ledger out.csv"
    assert command(line, data=TABLE, net='{"nodes": []}').status == 0
    first, second = ledger()
    context = Context(prec=50)

    def ln(number):
        return f"{context.ln(context.create_decimal(number)):.30f}"

    assert (first["trial"], first["label"], second["label"]) == ("1", "1", "1/2")
    assert (first["loss"], first["D_split"]) == (ln(2), ln("1.5"))
    assert (first["f_before"], first["f_after"]) == (f"-{ln(9)}", f"-{ln(6)}")
    assert (first["5.left"], first["5.right"]) == (f"-{ln('1.5')}",) * 2
    assert [(row["blocks"], row["smallest_volume"]) for row in ledger()] == [("2", "3"), ("4", "1")]
    assert (first["lemma-3.3.left"], Fraction(second["lemma-3.3.right"])) == ("", 512)


def test_python_has_the_same_rows_and_pandas_takes_them(command):
    command("check data --ledger out.csv --digits 8", data=TABLE)
    report = check([[0], [1]], [1, "1/2"], digits=8)
    cells = [
        {name: "" if v is None else str(v) for name, v in row.items()} for row in report.ledger
    ]
    assert cells == ledger()
    frame = pd.DataFrame(report.ledger)
    assert frame["loss"].astype(float).tolist() == pd.read_csv("out.csv")["loss"].tolist()
    assert pickle.loads(pickle.dumps(report)) == report


def test_what_was_not_judged_is_empty(command):
    network = '{"nodes": [{"inputs": [], "weights": [1], "output": 9}]}'
    command("check data --against net --ledger out.csv", data=TABLE, net=network)
    assert {row[name] for row in ledger() for name in ("D_after", "f_after", "1.left")} == {""}
    assert all(row["1-all.left"] for row in ledger())


def test_only_an_earlier_ledger_is_replaced(command):
    assert [command("check data --ledger out.csv", data=TABLE).status for _ in range(2)] == [0, 0]
    refused = command("check data --ledger data")
    assert (refused.status, Path("data").read_text()) == (2, TABLE)


def test_python_writes_the_same_files(command):
    command("check data --ledger out.csv --save-network out.json", data=TABLE)
    report = check([[0], [1]], [1, "1/2"])
    report.write_ledger(Path("own.csv"))
    report.write_network("own.json")
    for kind in ("csv", "json"):
        assert Path(f"own.{kind}").read_bytes() == Path(f"out.{kind}").read_bytes()
    assert check([[0], [1]], [1, "1/2"], against=Path("own.json")) == report
    with pytest.raises(InputError):
        report.write_ledger("data")
    assert Path("data").read_text() == TABLE


def test_the_ledger_can_have_its_own_places_or_be_left_out(tmp_path):
    report = check([[0]], [1], digits=2, ledger=4)
    assert (str(report.total_loss), str(report.ledger[0]["loss"])) == ("0.69", "0.6931")
    without = check([[0]], [1], digits=2, ledger=False)
    assert (without.claims, without.ledger) == (report.claims, [])
    with pytest.raises(InputError, match="no ledger"):
        without.write_ledger(tmp_path / "out.csv")


def test_the_name_of_a_claim_stays_text_in_the_file(tmp_path):
    claims = dict.fromkeys(["=A1", 'a,"b"'], lambda row: (row.loss, "<=", 1))
    check([[0]], [1], claims=claims, digits=2).write_ledger(tmp_path / "out.csv")
    (row,) = ledger(tmp_path / "out.csv")
    assert (row["'=A1.left"], row['a,"b".right']) == ("0.69", "1.00")
