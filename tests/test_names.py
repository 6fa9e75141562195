import pytest

from tablebase.game import registry


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("Tic-Tac-Toe", "tictactoe"),
        ("noughts-and-crosses", "tictactoe"),
        ("Noughts & Crosses", "tictactoe"),
        ("mnk-3x3-k3", "tictactoe"),
        ("mnk-misère-k3-3x3", "tictactoe-misere"),
        ("MNK-4X4-MISERE-K3", "mnk-4x4-k3-misere"),
        ("connect4", "connect4-7x6"),
        ("connect-4-5×4", "connect4-5x4"),
        ("Connect Four 5 x 4", "connect4-5x4"),
        ("connect4_05x4_k4", "connect4-5x4"),
        ("hex-swap-3x3", "hex-3x3-swap"),
        ("gomoku-7x7", "mnk-7x7-k5"),
        ("mnk-15x15-k5", "gomoku"),
        ("qubic-4x4x4", "qubic"),
        ("nim-5-4-03", "nim-5-4-3"),
    ],
)
def test_everyday_spellings(typed, canonical):
    assert registry.resolve(typed).variant == canonical


@pytest.mark.parametrize(
    ("typed", "phrase"),
    [
        ("tictacto", "Did you mean tictactoe?"),
        ("conect4-5x4", "Did you mean connect4-5x4?"),
        ("chmop", "Did you mean chomp-8x9?"),
        ("tictactoe-miser", "did you mean misere?"),
        ("backgammon", "`tablebase games` lists them"),
        ("", "no game is called"),
        ("mnk-4x4", "length of a line"),
        ("hex", "needs a size"),
        ("hex-0x3", "from 1 to 26"),
        ("hex-3x4-swap", "square"),
        ("hex-3x3-4x4", "'4x4' does not belong"),
        ("nim", "one or more heaps"),
        ("nim-99999", "at most 30,000"),
        ("chomp-2x1-nopass", "no opening"),
    ],
)
def test_a_bad_name_gets_the_way_out(cli, typed, phrase):
    cli("generate", typed).refused(phrase)


def test_games_lists_every_family_with_a_real_example(cli):
    rows = cli("games", "--format", "json").json()
    assert {row["game"] for row in rows} == {*registry.families(), "tictactoe", "terni-lapilli"}
    for row in rows:
        assert registry.resolve(row["example"]).variant == row["example"]
        assert row["solves"]
        assert not row["known"] or "published" in row["known"] or "theorem" in row["known"]


@pytest.mark.parametrize(
    "variant", ["hex-11x11", "mnk-26x26-k5", "chomp-100x100", "connect4-26x26"]
)
def test_games_describes_a_variant_of_any_size(cli, variant):
    (row,) = cli("games", variant, "--format", "json").json()
    assert (row["variant"], row["fits"]) == (variant, False)
    assert "does not fit" in " ".join(cli("games", variant).out.split())
