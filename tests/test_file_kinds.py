"""JSON, workbooks and coded cells give what a plain file gives. So do payoffs in other forms."""

import json
import zipfile
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablebase import limits
from tablebase.exchange import gambit, json_rows
from tablebase.exchange.payoffs import read_payoffs
from tablebase.exchange.textfile import Text
from tablebase.game import registry
from tablebase.play.cell_codes import CellCodes

BOARDS = ["XX./OO./...", "XO./.X./..."]
ROWS = [{"id": number, "board": board} for number, board in enumerate(BOARDS, 7)]
DUE = [("win", 1), ("loss", 4)]
NUMBERS = [[[1, 1, 0], [-1, -1, 0], [0, 0, 0]], [[1, -1, 0], [0, 1, 0], [0, 0, 0]]]
FLAT = np.reshape(NUMBERS, (2, 9))


@pytest.fixture
def label(cli, solved, tmp_path):
    def run(content, *options, name="input.txt"):
        if content is not None:
            (tmp_path / name).write_text(content, "utf-8")
        return cli("label", solved("tictactoe").path, tmp_path / name, "--format", "json", *options)

    return run


def results(outcome):
    return [(row["value"], row["depth"]) for row in outcome.json()]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS, indent=2),
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS)),
        json.dumps({"source": {"a": [1]}, "count": 2, "positions": ROWS, "tags": ["a", "b"]}),
        pd.DataFrame(ROWS).to_json(),
        pd.DataFrame(ROWS).to_json(orient="index"),
        json.dumps(pd.DataFrame(ROWS).to_dict("list")),
    ],
    ids=["list", "lines", "wrapped", "pandas", "by key", "columns"],
)
def test_json(label, text):
    assert results(label(text)) == DUE
    assert [row["id"] for row in label(text).json()] == [7, 8]


@pytest.mark.parametrize(
    "content",
    [
        BOARDS,
        {"boards": BOARDS},
        {"moves": ["a3 a2 b3 b2", "a3 b3 b2"]},
        [{"moves": ["a3", "a2", "b3", "b2"]}, {"moves": ["a3", "b3", "b2"]}],
        [{"board": [[cell.strip(".") for cell in row] for row in b.split("/")]} for b in BOARDS],
        [{"board": [cell.strip(".") or None for cell in b.replace("/", "")]} for b in BOARDS],
        [{"board": [cell.strip(".") for cell in b.replace("/", "")]} for b in BOARDS],
    ],
)
def test_json_of_other_shapes(label, content):
    assert results(label(json.dumps(content), name="input.json")) == DUE


def test_json_neither_drops_rows_nor_finds_them_inside_one(label):
    game = {"moves": "b2 b3", "analysis": [{"best": "a1"}, {"best": "c3"}]}
    for text in (json.dumps(game), '{"moves": ["b2", "b3"], "seconds": [1, 2]}'):
        assert results(label(text)) == [("win", 5)]
    assert len(label('{"games": [{"moves": "b2"}, "a1", {"moves": "c3"}]}').json()) == 3


def test_a_spreadsheets_errors_are_no_comments(label):
    outcome = label("moves,name\nb2 b3,Al\n#REF!,Cy\n# week 2\n#Dee,\nb2 a1,Bo\nb2,Ed\n")
    assert [row["name"] for row in outcome.json()] == ["Al", "Cy", None, "Bo", "Ed"]
    assert outcome.err.count("left out 1 comment") == 1


def test_a_list_in_a_file_of_json_lines(label):
    assert results(label(json.dumps(ROWS), name="rows.jsonl")) == DUE


def test_moves_that_pandas_has_made_floats(label):
    frame = pd.DataFrame([[0, 3, 1, 4], [0, 1, 4, None]], columns=["m1", "m2", "m3", "m4"])
    assert results(label(frame.to_csv(index=False), "--zero-based")) == DUE


def test_our_own_json_reads_back(label, cli, solved, tmp_path):
    assert cli("export", solved("tictactoe").path, tmp_path / "all.json").code == 0
    rows = label(None, name="all.json").json()
    assert [row["tablebase_depth"] for row in rows] == [row["depth"] for row in rows]
    assert len(rows) == 765
    probed = cli("probe", "tictactoe", BOARDS[0], "--format", "json").out
    assert [row["tablebase_depth"] for row in label(probed).json()] == [1]
    label('{"board": "XX./OO./..."').refused("not sound JSON")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.floats(-1e9, 1e9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)


@given(rows=st.lists(st.fixed_dictionaries({"a": st.integers(), "b": VALUES}), min_size=1))
def test_no_json_value_is_lost(rows, tmp_path_factory):
    (path := tmp_path_factory.getbasetemp() / "rows.json").write_text(json.dumps(rows))
    with path.open("rb") as file:
        batches = json_rows.batches(Text(file, "f"), "f")()
        found = [row for batch in batches for row in batch.to_pylist()]
    for theirs, ours in zip(rows, found, strict=True):
        for name, value in theirs.items():
            assert ours[name] == value or json.loads(ours[name]) == value


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_workbooks(label, tmp_path):
    table = [["Week 1"], [], [None, "id", "board"], *([None, *row.values()] for row in ROWS)]
    workbook(tmp_path / "a.xlsx", Notes=[["read me"]], Boards=table)
    assert results(label(None, name="a.xlsx")) == DUE
    workbook(tmp_path / "a.xlsx", One=table, Two=[["b2 b3"]])
    label(None, name="a.xlsx").refused("--sheet One or Two")
    assert results(label(None, "--sheet", "two", name="a.xlsx")) == [("win", 5)]
    label(None, "--sheet", "Three", name="a.xlsx").refused("no sheet 'Three'")
    workbook(tmp_path / "a.xlsx", Cells=FLAT.astype(float).tolist())
    assert results(label(None, "--cells", "1,-1,0", name="a.xlsx")) == DUE


def test_a_workbook_that_is_too_large_or_damaged(label, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("sheet.xml", "x" * 2000)
    label(None, name="a.xlsx").refused("damaged workbook")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    label(None, name="a.xlsx").refused("unpacks to over 1 kB")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("\n".join(map(str, NUMBERS)), "1,-1,0"),
        ("\n".join(map(str, FLAT.astype(float))), "1,-1,0"),
        ("\n".join("".join(map(str, row % 3)) for row in FLAT), "1,2,0"),
        (pd.DataFrame(-FLAT).assign(result=["a", "b"]).to_csv(), "-1,1,0"),
        (json.dumps([{"grid": grid} for grid in NUMBERS]), "1,-1,0"),
        ("\n".join(" ".join(f"{cell:.18e}" for cell in row) for row in FLAT), "1,-1,0"),
        ("RR_/YY_/___\nRY_/_R_/___\n", "R,Y,_"),
    ],
)
def test_cells_as_codes(label, text, codes):
    assert results(label(text, "--cells", codes)) == DUE


def test_codes_are_never_guessed(label, cli, solved, tmp_path):
    label(str(NUMBERS[0])).refused("--cells")
    label(str(NUMBERS[0]), "--cells", "1,1,0").refused("three different codes")
    rows = label(f"board\n{FLAT[0]}\n{2 * FLAT[0]}\n", "--cells", "1,-1,0").json()
    assert [row["error"] for row in rows] == [
        None,
        "a cell of the board is not 1, -1 or 0, as --cells says.",
    ]
    table = solved("tictactoe")
    assert table.probe(str(NUMBERS[1]), cells=(1, -1, 0)).board == BOARDS[1]
    assert cli("probe", "tictactoe", *FLAT[1], "--cells", "1,-1,0").out.startswith(BOARDS[1])
    assert table.label(pl.DataFrame({"b": NUMBERS}), cells="1,-1,0")["depth"].to_list() == [1, 4]
    cli("probe", solved("nim-3-4-5").path, "--cells", "1,2,0").refused("not X and O")


def test_nested_lists_keep_their_shape(solved):
    columns = [["X", "", "", ""], *[[""] * 4] * 4]
    assert "4 rows of 5" in solved("connect4-5x4").lookup([str(columns)])["error"][0]


@given(
    cells=st.lists(st.integers(0, 2), min_size=9, max_size=9),
    codes=st.lists(st.integers(-2, 9), min_size=3, max_size=3, unique=True),
    shape=st.sampled_from([(9,), (3, 3)]),
    write=st.sampled_from([str, lambda a: str(a.astype(float)), lambda a: json.dumps(a.tolist())]),
)
def test_codes_decode_to_the_board(cells, codes, shape, write):
    text = write(np.take(codes, cells).reshape(shape))
    decoded = CellCodes.of(registry.resolve("tictactoe"), codes).decoded(text)
    assert decoded.replace("/", "") == "".join("XO."[cell] for cell in cells)


GAINS = st.integers(1, 4).flatmap(
    lambda width: st.lists(
        st.lists(st.integers(-99, 99), min_size=width, max_size=width), min_size=1, max_size=4
    )
)


@given(gains=GAINS, total=st.fractions(max_denominator=9, min_value=-9, max_value=9))
def test_nfg_in_both_forms(gains, total):
    cells = [gain for column in zip(*gains, strict=True) for gain in column]
    head = f'NFG 1 R "a \\"game\\" {{" {{ "A" "B" }} {{ {len(gains)} {len(gains[0])} }}\n'
    payoffs = " ".join(f"{gain} {total - gain}" for gain in cells)
    outcomes = "".join(f'{{ "" {gain}, {total - gain} }}\n' for gain in reversed(cells))
    numbers = " ".join(map(str, range(len(cells), 0, -1)))
    for body in (payoffs, f'"a note"\n{{ {outcomes} }} {numbers}'):
        assert gambit.read(head + body, "f").gains == gains


@given(gains=GAINS)
def test_payoffs_in_brackets(gains, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "payoffs.txt"
    array = np.array(gains) / 4
    rows = "; ".join(" ".join(map(str, row)) for row in array)
    braces = str(array.tolist()).replace("[", "{").replace("]", "}")
    for text in (str(array), repr(array), json.dumps(array.tolist()), f"A = [{rows}];", braces):
        path.write_text(text)
        assert read_payoffs(path, None).gains == [[Fraction(g, 4) for g in row] for row in gains]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ('NFG 1 R "" { "A" "B" } { 1 2 } 3 3 0 5', "not constant-sum"),
        ('NFG 1 R "" { "A" "B" "C" } { 1 1 1 } 0 0 0', "3 players"),
        ('NFG 1 R "" { "A" "B" } { 1 2 } 1 -1 2', "its end where"),
        ('NFG 1 R "" { "A" "B" } { 9999 2 }', "1 to 500"),
        ('EFG 2 R "" { "A" "B" }', "game tree"),
        ("[[1, 2], [3]]", "missing"),
        ("[[1 ... 2]\n [3 ... 4]]", "not a number"),
        ("[[(1, -1), (0, 0)]]", "one number in each cell"),
        ("[[[1, -1], [0, 0]]]", "one number in each cell"),
    ],
)
def test_payoffs_that_are_refused(cli, tmp_path, text, phrase):
    (tmp_path / "game").write_text(text)
    cli("matrix", tmp_path / "game").refused(phrase)


@pytest.mark.parametrize("text", ["[,1] [,2]\n[1,] 3 -1\n[2,] -2 1", ",L,R\n[0-5],3,-1\n{6},-2,1"])
def test_brackets_in_names(cli, tmp_path, text):
    (tmp_path / "game").write_text(text)
    assert cli("matrix", tmp_path / "game", "--format", "json").json()["value"] == 1 / 7


def test_payoffs_in_a_workbook(cli, tmp_path):
    workbook(tmp_path / "a.xlsx", Game=[[None, "L", "R"], ["U", 3, -1], ["D", -2, 1]])
    assert cli("matrix", tmp_path / "a.xlsx", "--format", "json").json()["value"] == 1 / 7
