"""Datasets of each kind, as format 1 wrote them. Never write them again: they must keep opening."""

import hashlib
import json
import struct
from pathlib import Path

import pytest

import tablebase

LIBRARY = Path(__file__).with_name("format-1")
RULES = LIBRARY / "take_away.py"


@pytest.mark.parametrize(
    ("variant", "suffix", "board", "value", "depth", "score"),
    [
        ("tictactoe", "", "XO./.../...", "win", 5, None),
        ("tictactoe", "-nosym", "XO./.../...", "win", 5, None),
        ("tictactoe", "-proof", None, "draw", None, None),
        ("chopsticks", "", None, "loss", 26, None),
        ("kalah-2x4", "", None, "loss", 3, -12),
        ("awari-n2", "", "0,0,0,0,0,1/1,0,0,0,0,0", "win", 1, 2),
        ("chess-kpvk", "", "8/k1P5/2K5/8/8/8/8/8 w", "win", 3, None),
        ("nim-3-4-5", "", None, "win", 11, None),
        (None, "takeaway", None, "win", 5, None),
    ],
)
def test_it_opens_answers_and_verifies(cli, variant, suffix, board, value, depth, score):
    name = (variant or "") + suffix
    table = tablebase.open(name, LIBRARY, rules=RULES)
    found = table.probe(board)
    assert (found.value, found.depth, found.score) == (value, depth, score)
    rows = table.sql(f"SELECT count(*) FROM {'proof' if 'proof' in name else 'positions'}").item()
    assert rows == table.sql("SELECT classes FROM datasets").item()
    assert cli("verify", name, "--dir", LIBRARY, "--rules", RULES).code == 0


def test_the_hash_of_results_follows_the_manual():
    table, signs = tablebase.open("chess-kpvk", LIBRARY), {"win": 1, "draw": 0, "loss": -1}
    rows = table.positions().select("value", "depth").collect().rows()
    numbers = [signs[value] * ((1 << 15) - 1 - (depth or 0)) for value, depth in rows]
    of_file = hashlib.sha256(struct.pack(f"<{len(rows)}h", *numbers)).hexdigest()
    stated = json.loads((table.path / "manifest.json").read_text())["results_sha256"]
    assert hashlib.sha256(of_file.encode()).hexdigest() == stated
