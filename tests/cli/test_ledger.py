"""`check --ledger`, and `report.ledger`."""

import csv
import pickle
from decimal import Context
from fractions import Fraction
from pathlib import Path

import pandas as pd

from exactdepth2 import check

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


def test_a_claim_that_met_no_trial_says_so(command):
    printed = command("check data --transfer threshold", data="1,0\n2,0\n3,0\n").out
    assert "lemma-3.4, lemma-3.5, volumes: no trial changed anything" in printed
