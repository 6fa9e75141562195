"""Counts of paths and games stay exact, and divide as numbers do."""

import json
from pathlib import Path

import duckdb
import polars as pl
import pytest

import tablebase

OLD = Path(__file__).with_name("format-1") / "tictactoe"
WON_ON_MOVE_5 = 1440 / 255168


def share(frame, row=5):
    return frame.select(pl.col("games") / pl.col("games").sum()).item(row, 0)


def test_the_bare_files_divide(solved):
    folder = solved("tictactoe").path
    assert share(pl.read_parquet(folder / "plies.parquet")) == pytest.approx(WON_ON_MOVE_5)
    paths = pl.read_parquet(folder / "positions" / "*.parquet")["paths"]
    assert (paths / paths.sum())[0] == pytest.approx(1 / 549946)


@pytest.mark.parametrize("old", [False, True])
def test_every_way_out_divides(cli, solved, tmp_path, old):
    table = tablebase.open(OLD) if old else solved("tictactoe")
    for query in ("FROM plies", "SELECT sum(games) AS games FROM plies GROUP BY ply ORDER BY ply"):
        assert share(table.sql(query)) == pytest.approx(WON_ON_MOVE_5)
        assert cli("sql", table.path, query, "--out", tmp_path / "q.parquet", "--force").code == 0
        assert share(pl.read_parquet(tmp_path / "q.parquet")) == pytest.approx(WON_ON_MOVE_5)
    assert table.ask("game-lengths").to_pandas()["games"].sum() == 255168
    assert cli("export", table.path, tmp_path / "all.parquet").code == 0
    for rows in (table.positions().collect(), pl.read_parquet(tmp_path / "all.parquet")):
        assert (rows["paths"] / rows["paths"].sum())[0] == pytest.approx(1 / 549946)


def test_counts_beyond_64_bits_are_exact_and_divide(solved):
    table = solved("nim-100")
    plies = table.sql("FROM plies")
    assert plies["games"].sum() == 2**99
    assert share(plies, 1) == 2.0**-99
    assert table.positions().select(pl.col("paths") / 2**100).collect().item(-1, 0) == 0.5


def test_released_sql_does_not_overflow(cli, solved, tmp_path):
    table, product = solved("tictactoe"), "games * games * games * games * games"
    query = f"SELECT typeof(games), {product} FROM plies WHERE ply = 9"
    assert table.sql(query).rows() == tablebase.open(OLD).sql(query).rows()
    assert table.sql(query).item(0, 1) == 127872**5
    where = "paths * paths * paths * paths * paths * paths > 0"
    assert cli("export", table.path, tmp_path / "all.duckdb", "--where", where).code == 0
    with duckdb.connect(tmp_path / "all.duckdb") as database:
        assert database.sql(f"SELECT count(*) FROM positions WHERE {where}").fetchall() == [(765,)]


@pytest.mark.parametrize(
    ("number", "kind"),
    [(2**128 - 1, "UHUGEINT"), (2**127 - 1, "HUGEINT"), (-(10**50) - 7, "BIGNUM"), (7, "BIGNUM")],
)
def test_the_widest_integers_keep_their_digits(cli, solved, tmp_path, number, kind):
    table, query = solved("tictactoe"), f"SELECT '{number}'::{kind} AS n, ['{number}'::{kind}] AS l"
    for suffix in ("csv", "json", "parquet"):
        assert cli("sql", table.path, query, "--out", tmp_path / f"n.{suffix}").code == 0
    assert (tmp_path / "n.csv").read_text().splitlines()[1].startswith(f"{number},")
    (row,) = json.loads((tmp_path / "n.json").read_text())
    assert (row["n"], int(row["l"][0])) == (number, number)
    for frame in (pl.read_parquet(tmp_path / "n.parquet"), table.sql(query)):
        assert frame["n"].cast(pl.String).item() == str(number)
