import csv
import io
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from symstat import DataError
from symstat.data.tables import read_column, read_table

CLEAN = "city,weight\nKöln,1.5\nZürich,-20.25\nKöln,3000\n"
CITIES, WEIGHTS = ["Köln", "Zürich", "Köln"], [1.5, -20.25, 3000]
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return tmp_path / "data.csv"

    return save


def assert_clean(data):
    table = read_table(data)
    assert len(table.names) == 2
    assert table.numbers("weight").tolist() == WEIGHTS
    assert table.words("city").tolist() == CITIES
    assert (table.is_numeric("weight"), table.is_numeric("city")) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("Köln", '"Köln"').replace(",", ', "').replace("\n", '"\n'),
        CLEAN.replace("city,weight", " City ,WEIGHT "),
        CLEAN.replace("ö", "o\u0308"),
        CLEAN.replace("-", "−").replace("3000", "３０００"),
        CLEAN.replace("3000", '"3,000"'),
        CLEAN.replace("3000", "3e3"),
        CLEAN + ",\n  \n,\n",
        SEMICOLONS,
        SEMICOLONS.replace(".", ","),
        SEMICOLONS.replace(".", ",").replace("3000", "3.000"),
        SEMICOLONS.replace(".", ",").replace("3000", "3\xa0000,0"),
        CLEAN.replace(",", "，"),
        "# in kg\n" + CLEAN.replace(",", " "),
        "sep=;\n" + SEMICOLONS,
        "Weights\n" + CLEAN,
        "Weights of 2024,\n,\n" + CLEAN,
        "Weights, by city\n\n" + CLEAN,
        "Weights, by city\n" + SEMICOLONS,
        "Exported by,Ann\nOn,2024-01-02\n\n" + CLEAN,
        "# weights, in kg\n" + CLEAN,
        f"```csv\n{CLEAN}```\n",
        ",city,weight\n0,Köln,1.5\n1,Zürich,-20.25\n2,Köln,3000\n",
    ],
)
def test_a_file_saved_another_way_reads_the_same(saved, text):
    assert_clean(saved(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_western_encodings(saved, encoding):
    assert_clean(saved(CLEAN, encoding))


def test_gbk(saved):
    table = read_table(saved("重量,类别\n1.5,甲\n2.5,乙\n", "gbk"))
    assert (table.names, table.words("类别").tolist()) == (["重量", "类别"], ["甲", "乙"])


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n2\n3.25",
        "w\n1,5\n2\n3,25\n",
        "Title\n\nw\n1.5\n2\n3.25",
        "1.5 2 3.25\n",
        ",0\n0,1.5\n1,2\n2,3.25",
        "tags,w\na|b,1.5\nb|c,2\na|c,3.25",
        "rating,w\npoor,1.5\ngood,2\naverage,3.25",
        "1.5, 2, 3.25",
        "a,1.5\na,2\nb,3.25",
    ],
)
def test_a_single_sample(saved, text):
    assert read_column(saved(text)).values.tolist() == [1.5, 2, 3.25]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert_clean("-")
    assert_clean(io.StringIO(CLEAN))


@pytest.mark.parametrize("seed", range(30))
def test_whatever_the_csv_module_writes_is_read_back(saved, seed):
    rng, text = random.Random(seed), io.StringIO()
    separator, mark = rng.choice([",.", ";.", ";,", "\t.", "\t,", ",,"])
    pieces = ["a", "é", " ", ",", ";", "|", "\t", '"', "\n", "'"]
    rows = [
        (rng.gauss(0, 1e4), f"w{''.join(rng.choices(pieces, k=3))}w") for _ in range(rng.randrange(3, 300))
    ]
    writer = csv.writer(text, delimiter=separator, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    writer.writerows([("x", "word"), *((repr(x).replace(".", mark), word) for x, word in rows)])
    table = read_table(saved(text.getvalue()))
    assert [*zip(table.numbers("x"), table.words("word"), strict=True)] == rows


def test_words_that_differ_only_in_case_are_queried(saved):
    with pytest.raises(DataError, match=r"row 3 of .*'yes' may be a slip for 'Yes'"):
        read_table(saved("answer\nYes\nyes\nYes\n")).words("answer")
    assert read_table(saved("gene\nAA\nAa\naa\n")).words("gene").tolist() == ["AA", "Aa", "aa"]


def test_a_change_of_spelling_far_down_is_noticed(saved):
    with pytest.raises(DataError, match=r"row 502 of .*decimal mark"):
        read_column(saved("x;g\n" + "1,5;a\n" * 500 + "2.5;a\n"))
    assert read_column(saved("x;g\n" + "1;a\n" * 500 + "2,5;a\n")).values[-1] == 2.5


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in [["Weights"], [], [None, "city", "weight"], *zip([None] * 3, CITIES, WEIGHTS, strict=True)]:
        book.active.append(row)
    book.create_sheet("notes").append(["Weighed by Ann"])
    book.save(path)
    assert_clean(path)
    assert read_table(path).where(0).startswith("row 4 of")
    book["notes"].append([1])
    book.save(path)
    with pytest.raises(DataError, match="choose one"):
        read_table(path)
    assert_clean(f"{path}#Sheet")


@pytest.mark.parametrize(
    "form", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, lambda d: pd.DataFrame(d).to_dict("records")]
)
def test_tables_in_memory(form):
    assert_clean(form({"city": CITIES, "weight": [*map(float, WEIGHTS)]}))


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 2.5],
        (1, float("nan"), 2.5),
        ["1", "NA", "2.5"],
        [Decimal(1), None, Fraction(5, 2)],
        np.ma.array([1, 9, 2.5], mask=[0, 1, 0]),
        pd.Series([1, None, 2.5], dtype="Float64"),
        pd.Series([1, pd.NA, 2.5], dtype=object),
        pl.Series([1.0, None, 2.5]),
    ],
)
def test_missing_values_are_dropped_and_counted(values):
    column = read_column(values)
    assert (column.values.tolist(), column.dropped, column.where(1)) == ([1, 2.5], 1, "row 3")


def test_complete_rows_keep_their_places_and_lose_unused_levels(saved):
    table, dropped = read_table(saved("g,x\na,1\n\nb,NA\n,3\nc,4\n")).complete(["g", "x"])
    assert (dropped, table.numbers("x").tolist(), table.levels("g").labels) == (2, [1, 4], ["a", "c"])
    assert table.where(1).startswith("row 6 of")


def test_a_doubtful_mark_is_settled_by_other_columns(saved):
    assert read_column(saved("a;b\n1,234;0,5\n2,345;1\n"), "a").values.tolist() == [1.234, 2.345]
    assert read_column(saved("a;b\n1.234;0,5\n2.345;1\n"), "a").values.tolist() == [1234, 2345]


@pytest.mark.parametrize(
    "text, message",
    [
        ("x\n1\n\nabout 2\n3\n", "row 4 of .*'x'.*'about 2'"),
        ("x\n1\ninf\n", "row 3 of .*infinite"),
        ("x\n1\n#DIV/0!\n", "row 3 of"),
        ("x,g\nkg,\n1,a\n2,b\n", "row 2 of .*'kg'"),
        ("x,g\n12%,a\n5%,b\n", "row 2 of .*plainly"),
        ("x\n1,234\n2,345\n", "row 2 of .*1.234 or 1234"),
        ("x;g\n1.234;a\n2.345;b\n", "1.234 or 1234"),
        ("x;g\n1,5;a\n2.5;b\n3,5;c\n", "row 3 of .*decimal mark"),
        ("x,g\n1,a\n2,5,b\n3,c\n", "row 3 of .*more fields"),
        ('x,g\n1,a\n2,"b\n3,c\n4,d\n', "row 3 of .*quotation mark"),
        ("g,x\na,1\nb,2\nTotal,3\n", "row 4 of .*'Total'"),
        ("g,x\na,1\nb,4\nMean,2.5\n", "row 4 of .*'Mean'"),
        ("x\n1.1\n2.2\n3.3\n2\n1\n9.6\n", "row 7 of .*sum of the others"),
        ("0,1\n1.5,2.5\n", "names or data"),
        ("Ann,1.5\nBob,2.5\n", "names or data"),
        ("x,y\n1,2\n", "choose one of 'x', 'y'"),
        ("x,x\n1,2\n", "rename"),
        ("x,y\n", "no rows"),
        ("", "empty"),
    ],
)
def test_a_fault_is_named(saved, text, message):
    with pytest.raises(DataError, match=message):
        read_column(saved(text))


@pytest.mark.parametrize(
    "data",
    [
        [],
        {},
        None,
        3,
        {1, 2},
        [[1, 2], [3]],
        [1, [2]],
        [1j],
        [10**400],
        {"x": [1], "y": [1, 2]},
        "absent.csv",
    ],
)
def test_what_is_not_a_sample_is_refused(data):
    with pytest.raises(DataError):
        read_column(data)
