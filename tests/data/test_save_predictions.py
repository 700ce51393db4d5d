import csv

import openpyxl
import pandas as pd
import pytest
import torch

from course_lib.data.reader import read_graph, save_once, save_predictions

CONVERTED = ["007", "=1+1", "+1", "-x", "@x", "1e5", "1/2", "SEPT2", "TRUE", "#N/A", "1" * 16, "'x"]
SAFE = ["7", "NA", "Léa", "<b>x</b>", "a,b", "a;=1", '"x"', "3M", "May", "E1"]
SAFE += ["<r><t>x</t></r>", "_x0041_", "{=1}", "http://a"]  # an xlsx writer might interpret these
NAMES = CONVERTED + SAFE


def save(path, **options):
    columns = {"label": ["=a"] * len(NAMES), "p": -torch.arange(len(NAMES)) / 2}
    return save_predictions(path, NAMES, columns, **options)


def test_xlsx_stores_names_as_text(tmp_path):
    names, labels, p = openpyxl.load_workbook(save(tmp_path / "p.xlsx")).active.iter_cols(min_row=2)
    assert [cell.value for cell in names] == NAMES
    assert {cell.data_type for cell in names + labels} == {"s"}
    assert [cell.value for cell in p] == [-n / 2 for n in range(len(NAMES))]


def test_xlsx_keeps_gaps_truth_values_and_infinity(tmp_path):
    values = [None, float("nan"), True, torch.tensor(3), float("inf")]
    path = save_predictions(tmp_path / "p.xlsx", list("abcde"), {"p": values})
    cells = openpyxl.load_workbook(path, data_only=True).active["B"][1:]
    assert [cell.value for cell in cells] == [None, None, True, 3, "#DIV/0!"]


def test_xlsx_keeps_every_digit_of_an_integer(tmp_path):
    values = [10**15 - 1, 10**15 + 1, -(2**63)]
    path = save_predictions(tmp_path / "p.xlsx", list("abc"), {("id", 1): values})
    cells = openpyxl.load_workbook(path).active["B"]
    assert [cell.value for cell in cells] == ["('id', 1)", values[0], *map(str, values[1:])]


def test_no_column_is_lost_past_a_sheets_last(tmp_path):
    columns = {f"p{k}": [k] for k in range(16_384)}
    with pytest.raises(ValueError, match="16,384 columns"):
        save_predictions(tmp_path / "p.xlsx", ["a"], columns)
    assert save_once(tmp_path, ["a"], columns).suffix == ".csv"


def test_csv_guards_only_what_a_spreadsheet_would_change(tmp_path):
    with save(tmp_path / "p.csv").open(encoding="utf-8-sig", newline="") as saved:
        header, *rows = csv.reader(saved)
    assert header == ["node", "label", "p"]
    assert [row[0] for row in rows] == [f"'{name}" for name in CONVERTED] + SAFE
    assert rows[1][1:] == ["'=a", "-0.5"]


@pytest.mark.parametrize("name", ["p.csv", "p.xlsx"])
def test_a_saved_table_reads_back_as_a_node_table(tmp_path, name):
    loaded = read_graph(pd.DataFrame({"from": NAMES, "to": "7"}), save(tmp_path / name))
    assert loaded.names == NAMES
    assert loaded.graph.ndata["feat"].flatten().equal(-torch.arange(len(NAMES)) / 2)


def test_an_existing_file_is_replaced_only_on_request_and_only_by_a_whole_one(file, tmp_path):
    path = file("mine", "p.xlsx")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        save(path)
    with pytest.raises(ValueError, match="cannot hold"):
        save_predictions(path, ["\x07"], {}, overwrite=True)
    assert path.read_text() == "mine"
    assert openpyxl.load_workbook(save(path, overwrite=True)).active["A2"].value == "007"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("p.txt", [1], "must end in"),
        ("absent/p.csv", [1], "no folder"),
        ("p.csv", [1, 2], "one value for each"),
        ("p.csv", torch.ones(1, 2), "one value for each"),
        *(("p.csv", bad, "list, array or tensor") for bad in ({"a": 3}, {3}, "x", 3)),
        ("p.csv", torch.tensor(3), "one value for each"),
    ],
)
def test_bad_requests(tmp_path, name, values, cause):
    with pytest.raises(ValueError, match=cause):
        save_predictions(tmp_path / name, ["a"], {"p": values})


def test_save_once_gives_new_results_a_new_file_and_leaves_old_ones_alone(tmp_path):
    first = save_once(tmp_path, ["a"], {"p": [1]})
    first.write_text("edited")
    assert save_once(tmp_path, ["a"], {"p": [1]}) == first
    second = save_once(tmp_path, ["a"], {"p": [2]})
    assert openpyxl.load_workbook(second).active["B2"].value == 2
    assert first.read_text() == "edited"
    assert save_once(tmp_path, ["\x07"], {"p": [1]}).suffix == ".csv"
