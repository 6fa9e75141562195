"""A failure in compiled code stops the run, and never becomes a value."""

import pytest

from tablebase import InputError
from tablebase.game import registry
from tablebase.jit.compiled import Compiled
from tablebase.jit.pointers import call
from tablebase.prover.compiled_game import Claim, compiled_game_for
from tablebase.prover.endgames import EndgameTables
from tablebase.prover.leaf_search import LeafSearch

from .naive import twin

WIDE = ".XOXOOO../O...O...O/OO...O.OO/XXOO.OO../.O..O...O O"  # a child has 1,216 moves
TOO_WIDE = "OOOXOXOOO/..O..OO.X/O..O.O.../OO..O..OO/.OO.OXOX."
JUMPS = "B:W11,21,31,41,12,22,32,42,13,23,33,43,14,24,34,44:BK17"
BEFORE_JUMPS = "W:W11,21,31,41,12,22,32,42,13,23,33,43,14,24,34,49:BK17"


@Compiled
def descend(address, depth):
    if not depth:
        raise OverflowError("at the bottom")
    return call(address, (address, depth - 1)) + 1


def test_an_exception_passes_through_calls_by_address():
    with pytest.raises(OverflowError, match="at the bottom"):
        descend(descend.address(), 5)


@pytest.mark.slow
@pytest.mark.xdist_group("fanorona")
def test_a_position_with_over_a_thousand_moves(cli, library, tmp_path):
    (proved,) = cli("prove", "fanorona", "--board", WIDE, "--format", "json").json()
    assert proved["value"] == "loss"
    assert cli("verify", proved["dataset"]).code == 0
    game = twin("fanorona")
    swapped = WIDE[:-2].translate(str.maketrans("XO", "OX"))
    for child in game.moves(game.parse(swapped)).values():
        assert "loss" in map(game.result, game.moves(child).values())
    (tmp_path / "boards.txt").write_text(f"{TOO_WIDE}\n{WIDE}\n")
    command = "label", "fanorona", tmp_path / "boards.txt", "--search", "--threads", 1
    refused, lost = cli(*command, "--format", "json").json()
    assert (refused["value"], "8,191 legal moves" in refused["error"]) == (None, True)
    assert lost["value"] == "loss"


@pytest.mark.slow
@pytest.mark.xdist_group("draughts-10x10")
@pytest.mark.parametrize("command", ["prove", "odds"])
@pytest.mark.parametrize("board", [JUMPS, BEFORE_JUMPS])
def test_past_the_limit_there_is_one_line(cli, library, command, board):
    options = ["--games", 1000] if command == "odds" else ["--time", "60s"]
    outcome = cli(command, "draughts-10x10", "--board", board, *options)
    outcome.refused("over 127 legal moves")
    assert not list(library.glob(".*"))


@pytest.mark.slow
@pytest.mark.xdist_group("draughts-10x10")
def test_the_checker_stops_too():
    game = registry.resolve("draughts-10x10")
    with pytest.raises(InputError, match="legal moves"):
        LeafSearch(compiled_game_for(game), EndgameTables()).holds(
            Claim(game.notation.parse(JUMPS).key, 1), 1000
        )
