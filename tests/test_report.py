import base64
import html
import re

import pytest

from .helpers import PART, alter_manifest, forge

MARKUP = '<script>alert("x")</script>'
TAKE_AWAY = f"""
import tablebase

class TakeAway(tablebase.Rules):
    '''{MARKUP}'''
    start = 4
    def moves(self, state):
        return {{f"<i>{{n}}": state - n for n in (1, 2) if n <= state}}
    def result(self, state):
        return None if state else "loss"
    def text(self, state):
        return f"<img src=x>{{state}}"
"""


@pytest.fixture
def report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        outcome = cli("report", *arguments)
        assert (outcome.code, outcome.out) == (0, ""), outcome.err
        page = (tmp_path / re.search(r"Wrote (.*)\.\n", outcome.err)[1]).read_text("utf-8")
        tags = re.sub("&lt;.*?&gt;", "", page)
        assert not re.search(r"<(script|i|iframe|link|a)[ >]|src=.(?!data:)\w", tags)
        return page

    return call


def sections(page):
    return dict(re.findall(r"<h2>(.*?)</h2>(.*?)</section>", page, re.DOTALL))


def charts(page):
    return [base64.b64decode(data).decode() for data in re.findall(r'src="[^,"]*,([^"]+)', page)]


def test_a_full_table(report, solved, cli):
    solved("tictactoe")
    page = report("tictactoe")
    found = sections(page)
    assert "<h1>tictactoe is a draw under perfect play.</h1>" in page
    assert list(found) == [
        "The openings",
        "Win, draw and loss by ply",
        "How long games last",
        "How far the end is",
        "The longest win",
        "The first plies",
    ]
    assert found["The openings"].count(">D</text>") == 9
    assert found["The longest win"].count("<svg") == 6
    assert (
        found["The first plies"].partition('"phone"')[0].count("<svg") == 1 + 1 + 3 + 12
    )  # the tree, and its classes
    assert ">1,440<" in found["How long games last"]
    assert "length in plies: 5; share of all games: 0.564334%" in charts(page)[1]
    for part in filter(charts, found.values()):
        sql = html.unescape(re.search(r"<pre[^>]*>(.*?)</pre>", part, re.DOTALL)[1])
        rows = cli("sql", "tictactoe", "--format", "json", "--", sql).json()
        assert len(rows) == part.count("<tr>") - 1
    assert report("tictactoe") == page


@pytest.mark.parametrize(
    ("variant", "options", "titles", "phrase"),
    [
        ("achi", {}, ["Win, draw and loss by ply"], "because play can go on for ever"),
        ("chomp-4x4", {"lean": True}, ["Win, draw and loss by stage"], "this table is lean"),
        ("kalah-2x4", {}, ["Margins", "How long games last"], "the second player by 12"),
        ("awari-n2", {}, ["Margins", "The longest wait for a gain"], "endgame table has none"),
        ("chess-kpvk", {}, ["The first plies of that win"], "a win in 55 plies (mate in 28)"),
    ],
)
def test_each_kind_of_table(report, library, cli, solved, variant, options, titles, phrase):
    if options:
        assert cli("generate", variant, "--lean").code == 0
    page = report(variant if options else solved(variant).path)
    assert set(titles) <= set(sections(page))
    assert phrase in page


@pytest.mark.parametrize("variant", ["hex-3x3"])
def test_a_proof(report, library, cli, variant):
    assert cli("prove", variant).code == 0
    found = sections(report(f"{variant}-proof"))
    assert found["The openings"].count(">W</text>") >= 1
    assert "goes on" in found["The size of the proof"]
    assert "ply 1: " in found["One line of the proof"]


def test_a_glob_compares(report, copy_of):
    for variant in ("tictactoe", "nim-3-4-5", "achi"):
        copy_of(variant)
    page = report("*")
    assert "Of 3 variants, 2 are won by the first player and 1 is drawn." in page
    assert sections(page)["The openings"].count("<svg") == 3
    assert all("nim-3-4-5" in chart for chart in charts(page))
    assert "achi: game lengths are not counted." in page


def test_a_users_game_with_and_without_its_rules(report, library, cli, tmp_path):
    (tmp_path / "take.py").write_text(TAKE_AWAY)
    assert cli("generate", "takeaway", "--rules", "take.py").code == 0
    page = report("takeaway", "--rules", "take.py")
    assert html.escape("<img src=x>4") in sections(page)["The longest win"]
    page = report("takeaway")
    assert "How far the end is" in sections(page)
    assert "The boards of takeaway need its file of rules." in page


def test_a_strangers_text_stays_text(report, cli, library):
    assert cli("generate", "tictactoe", "--lean").code == 0
    folder = library / "tictactoe"
    alter_manifest(folder, rules=MARKUP + "\ud800")
    forge(folder, PART, lambda rows: rows[0].update(slice=MARKUP))
    page = report("tictactoe")
    assert "&lt;script&gt;" in sections(page)["Win, draw and loss by stage"]
    assert "&lt;script&gt;" in charts(page)[0]
    assert not any("<script" in chart for chart in charts(page))


def test_no_file_is_lost(report, cli, copy_of, tmp_path):
    folder = copy_of("tictactoe")
    (tmp_path / "tictactoe.html").write_text("mine")
    cli("report", "tictactoe").refused("exists", "--force")
    cli("report", "tictactoe", "--out", "tictactoe.html").refused("exists", "--force")
    cli("report", "tictactoe", "--out", "rules.py").refused(".html")
    cli("report", "tictactoe", "--out", "no/such.html").refused("no folder")
    (folder / PART).write_bytes((folder / PART).read_bytes()[::-1])
    cli("report", "tictactoe", "--out", "tictactoe.html", "--force").refused("checksum", code=1)
    assert (tmp_path / "tictactoe.html").read_text() == "mine"


def test_a_comparison_of_endgames_has_a_true_axis_and_sql_that_runs(report, cli, copy_of, tmp_path):
    for variant in ("awari-n2", "draughts-n2"):
        copy_of(variant)
    assert cli("report", "*-n2").code == 0
    page = (tmp_path / "comparison.html").read_text()
    (image,) = re.findall(r'alt="count" src="data:image/svg\+xml;base64,([^"]*)"', page)
    ticks = re.findall(r">(1[0,⁴]+)<", base64.b64decode(image).decode())
    assert ticks == ["10", "100", "1,000", "10⁴"]
    assert "tablebase sql '*-n2' --file FILE" in html.unescape(page)
    queries = re.findall(r"<pre[^>]*>(.*?)</pre>", page, re.DOTALL)
    assert len(queries) == 4
    for query in queries:
        (tmp_path / "q.sql").write_text(html.unescape(query))
        assert cli("sql", "*-n2", "--file", tmp_path / "q.sql", "--format", "json").json()


def test_a_chess_report_explains_its_terms_and_names_the_sides(report, solved):
    page = report(solved("chess-krvk").path).partition("<body>")[2]
    assert re.search(r"\bpl(y|ies)\b", page).start() == page.index("ply</b> is one player")
    assert "KRvK, Black to move" in page
    assert "KRvK second" not in page + "".join(charts(page))
    assert ">positions won</th>" in page


def test_a_worksheet(report, solved, cli):
    table = solved("tictactoe")
    page = report("tictactoe", "--puzzles", 6)
    tasks, _, answers = page.partition('class="answers"')
    puzzles = re.findall(r'aria-label="(.*?)".*?<b>\d\. (\w) to move, and win in (\d)', tasks, re.S)
    lines = re.findall("<code>(.*?)</code>", answers)
    assert [moves for *_, moves in puzzles] == list("112233")
    for (board, mark, moves), line in zip(puzzles, lines, strict=True):
        found = table.probe(board)
        assert (found.to_move, found.depth) == (
            {"X": "first", "O": "second"}[mark],
            2 * int(moves) - 1,
        )
        assert [move.move for move in found.moves if move.depth == found.depth] == line.split()[:1]
        assert table.probe(board, line).terminal
    assert report("tictactoe", "--puzzles", 3, "--plies", 3).count("win in 2 moves") == 3
    cli("report", "tictactoe", "--puzzles", 3, "--plies", 9).refused("no win in 9 plies")
    cli("report", "tictactoe", "--puzzles", 201).refused("up to 200")
