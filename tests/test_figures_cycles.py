"""The games with cycles against outside figures. Those that are published say so."""

import pytest

slow, huge = pytest.mark.slow, pytest.mark.huge


@pytest.fixture
def slices(solved):
    def ask(variant):
        rows = solved(variant, lean=True).ask("by-slice").to_dicts()
        return {row["slice"]: row for row in rows}

    return ask


def pick(row, names):
    return tuple(row[name] for name in names.split())


@pytest.mark.parametrize(
    ("variant", "positions", "value", "depth"),
    [
        ("chopsticks", 191, "loss", 26),
        ("chopsticks-rollover", 207, "draw", None),
        ("lgame", 18_368, "draw", None),
        ("morris3", 3_910, "draw", None),
        ("morris3-diagonals", 3_870, "win", 9),
        ("terni-lapilli", 3_861, "draw", None),
        ("achi", 5_400, "win", 11),
    ],
)
def test_size_and_result(solved, variant, positions, value, depth):
    row = solved(variant).sql("SELECT positions, value, depth FROM datasets").row(0)
    assert row == (positions, value, depth)


@slow
@pytest.mark.parametrize(
    ("variant", "value"),
    [
        ("teeko", "draw"),  # Steele
        ("teeko-advanced", "win"),
        ("teeko-advanced-nocentre", "draw"),
        ("morris6", "draw"),
        ("fanorona-3x3", "win"),  # Schadd and others
        ("fanorona-5x3", "win"),
        ("fanorona-3x5", "win"),
    ],
)
def test_published_results(solved, variant, value):
    assert solved(variant, lean=True).probe().value == value


@slow
def test_the_l_game(solved, slices):
    row = slices("lgame")["all"]
    assert pick(row, "classes loss_classes win_classes longest_win") == (2296, 29, 1006, 9)
    assert solved("lgame").sql("SELECT count(*) FROM positions WHERE terminal").item() == 15


@slow
def test_morris_endgames_match_gevay_and_danner(slices):
    rows = slices("morris9-3v3") | slices("morris9-4v3")
    names = "classes win_classes draw_classes loss_classes longest_win longest_loss"
    assert {name: pick(row, names) for name, row in rows.items()} == {
        "3v3": (169_626, 140_621, 269, 28_736, 25, 26),
        "3v4": (760_398, 102_281, 658_117, 0, 33, None),
        "4v3": (760_398, 75_397, 681_906, 3_095, 1, 32),
    }


@huge
def test_larger_morris_endgames(solved, slices, cli):
    assert slices("morris9-4v4")["4v4"]["classes"] == 3_225_597
    assert cli("verify", solved("morris9-5v5", lean=True).path).code == 0


@pytest.mark.parametrize("pieces", [3, pytest.param(5, marks=huge)])
def test_draughts_endgames(solved, slices, cli, pieces):
    rows = slices(f"draughts-n{pieces}")
    assert pick(rows["1v1"], "wins draws losses") == (716, 2370, 402)
    sizes, longest = [3_488, 196_032, 6_209_316, 139_450_808], [13, 61]
    for count in range(2, pieces + 1):
        own = [rows[f"{mover}v{count - mover}"] for mover in range(1, count)]
        assert sum(row["positions"] for row in own) == sizes[count - 2]
        assert count > 3 or max(row["longest_win"] for row in own) == longest[count - 2]
    # 3v2 is sometimes quoted as 159; docs/results.md has a position that takes 161.
    assert pieces < 5 or (rows["2v2"]["longest_win"], rows["3v2"]["longest_win"]) == (109, 161)
    assert cli("verify", solved(f"draughts-n{pieces}", lean=True).path).code == 0


@pytest.mark.parametrize("pieces", [pytest.param(3, marks=slow), pytest.param(5, marks=huge)])
def test_fanorona_endgames(solved, slices, cli, pieces):
    rows, names = slices(f"fanorona-n{pieces}"), "win_classes draw_classes loss_classes"
    found = [pick(rows[name], names) for name in ("1v1", "2v1", "1v2")]
    assert found == [(158, 334, 26), (10_378, 400, 6), (717, 3_237, 6_830)]
    assert cli("verify", solved(f"fanorona-n{pieces}", lean=True).path).code == 0


@pytest.mark.slow
def test_draughts_paths_match_oeis_a133046(cli):
    rows = cli("count", "draughts", "--plies", 9, "--format", "json").json()
    paths = [1, 7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680]
    assert [row["paths"] for row in rows] == paths
