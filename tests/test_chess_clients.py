"""Players' own tools: Lichess's client against `serve`, and python-chess against `uci`."""

import json
import random
import subprocess

import berserk
import chess
import chess.engine
import pytest
from tablebase.generators.chess.board import Board

import tablebase

from .helpers import COMMAND
from .serving import serving

PROMOTION = "8/k1P5/2K5/8/8/8/8/8 w - - 0 1"
LATE = "8/8/8/8/8/2k5/1R6/K7 w - - 80 100"
NO_TABLE = "8/8/8/8/8/1k6/1r6/K1Q4R w - - 0 1"


@pytest.fixture(scope="module")
def shelf(solved):
    return solved("chess-kpvk").path.parent


@pytest.fixture(scope="module")
def server(shelf):
    with serving("chess", "--dir", shelf) as running:
        yield running


@pytest.fixture
def lichess(server):
    client = berserk.Client(tablebase_url=server.address)
    client.tablebase._r.session.trust_env = False  # no proxy
    return client.tablebase


@pytest.fixture
def engine(shelf):
    command = [*COMMAND, "uci", "--dir", str(shelf)]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=60) as running:
        yield running


def test_the_whole_board_agrees_with_python_chess():
    rng, seen = random.Random(3), set()
    starts = [chess.STARTING_FEN, "r3k2r/1P4p1/8/5P2/1p6/8/P5p1/R3K2R w KQkq - 0 1"]
    for fen in starts * 6:
        theirs, ours = chess.Board(fen), Board.read(fen)
        for _ in range(40):
            named = {move.uci: (ours.san(move), child) for move, child in ours.children.items()}
            assert {uci: san for uci, (san, _) in named.items()} == {
                move.uci(): theirs.san(move) for move in theirs.legal_moves
            }
            assert ours.lacks_material == theirs.is_insufficient_material()
            if not named:
                break
            rare = [
                m for m in theirs.legal_moves if theirs.is_castling(m) or theirs.is_en_passant(m)
            ]
            move = rng.choice(rare or list(theirs.legal_moves))
            seen |= {theirs.is_castling(move) and "castling", theirs.is_en_passant(move) and "ep"}
            theirs.push(move)
            ours = named[move.uci()][1]
            assert ours.text == theirs.fen(en_passant="fen")
    assert seen >= {"castling", "ep"}


def test_berserk_reads_a_position(lichess):
    found = lichess.standard(PROMOTION)
    assert (found["category"], found["dtz"], found["dtm"]) == ("win", 1, 3)
    first, *_, last = found["moves"]
    assert (first["uci"], first["san"], first["category"], first["dtm"]) == (
        *("c7c8r", "c8=R"),
        *("loss", -2),
    )
    assert first["zeroing"] and last["category"] == "draw"
    assert [move["san"] for move in found["moves"] if move["stalemate"]] == ["c8=Q"]
    assert {move["san"] for move in found["moves"] if move["insufficient_material"]} == {
        "c8=B",
        "c8=N+",
    }
    late = lichess.standard(LATE)
    assert (late["category"], late["moves"][0]["category"]) == ("cursed-win", "blessed-loss")


@pytest.mark.parametrize("fen", [NO_TABLE, chess.STARTING_FEN])
def test_a_missing_table_is_unknown(lichess, server, fen):
    found = lichess.standard(fen)
    assert (found["category"], found["dtz"]) == ("unknown", None)
    assert len(found["moves"]) == chess.Board(fen).legal_moves.count()
    assert server.send(f"/standard/mainline?fen={fen.replace(' ', '_')}")[0] == 404


@pytest.mark.parametrize(("fen", "winner"), [("8/8/8/1k6/8/8/6P1/7K w - - 0 1", "w"), (LATE, None)])
def test_the_mainline_plays_to_the_end(server, fen, winner):
    found = json.loads(server.send(f"/standard/mainline?fen={fen.replace(' ', '_')}")[1])
    board = chess.Board(fen)
    for step in found["mainline"]:
        assert board.san_and_push(chess.Move.from_uci(step["uci"])) == step["san"]
    assert found["winner"] == winner
    assert board.is_checkmate() if winner else board.halfmove_clock == 100


def test_bad_requests(server):
    for query in ("", "?fen=", "?fen=nonsense", "?fen=8/8/8/8/8/8/8/Kk6_w"):
        status, text = server.send(f"/standard{query}")
        assert status == 400
        assert "FEN" in text or "kings touch" in text
    assert server.send("/standard?fen=x", Sec_Fetch_Site="cross-site")[0] == 403


def test_the_explorer_and_python_pick_the_table_by_the_material(server, shelf):
    assert server.get("probe", dataset="chess", board=LATE)["variant"] == "chess-krvk"
    view = server.get("view", dataset="chess-kqvk", board=PROMOTION, moves="c8=R Ka6")
    assert view["dataset"] == "chess-kpvk"
    assert [entry["number"] for entry in view["history"]] == ["1.", "1..."]
    assert "chess-kqrvkr" in server.get("probe", dataset="chess", board=NO_TABLE)["error"]
    tables = tablebase.open("chess", shelf)
    assert tables.probe(PROMOTION).variant == "chess-kpvk"
    assert "chess-krvk" in tables.sql("SELECT variant FROM datasets")["variant"]


def test_the_engine_plays_a_whole_game(engine):
    board = chess.Board("8/8/8/1k6/8/8/6P1/7K w - - 96 60")
    while not board.is_game_over():
        assert board.halfmove_clock < 100
        board.push(engine.play(board, chess.engine.Limit(time=1)).move)
    assert board.result() == "1-0"


def test_the_engine_analyses(engine):
    limit = chess.engine.Limit(depth=1)
    lines = engine.analyse(chess.Board(PROMOTION), limit, multipv=2)
    assert [line["score"].white().mate() for line in lines] == [2, 7]
    assert engine.analyse(chess.Board(LATE), limit)["score"].white().score() == 0
    engine.configure({"FiftyMoveRule": False})
    assert engine.analyse(chess.Board(LATE), limit)["score"].white().mate() == 16
    with engine.analysis(chess.Board(PROMOTION)) as endless:
        assert next(iter(endless))["pv"] == [chess.Move.from_uci("c7c8r")]


def test_the_engine_says_when_it_has_no_table(shelf):
    commands = ["nonsense", f"position fen {NO_TABLE}", "go", "position startpos moves e2e4", "go"]
    commands += ["position startpos moves e2e5", "go", "isready"]
    said = subprocess.check_output(
        [*COMMAND, "uci", "--dir", shelf], input="\r\n".join(commands), text=True
    ).splitlines()
    assert said[1::2] == ["bestmove 0000"] * 3 and said[-1] == "readyok"
    assert "No table" in said[0] and "generate chess-kqrvkr" in said[0]
    assert "32 pieces" in said[2] and "e2e5 is not a legal move" in said[4]
