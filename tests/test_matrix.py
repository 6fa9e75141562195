import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablebase import InputError
from tablebase.play.matrix import Payoffs, solve

RPS = ",rock,paper,scissors\nrock,0,-1,1\npaper,1,0,-1\nscissors,-1,1,0\n"


@pytest.fixture
def matrix(cli, tmp_path):
    def run(text, *options):
        (tmp_path / "payoffs.csv").write_text(text, "utf-8")
        return cli("matrix", tmp_path / "payoffs.csv", *options)

    return run


def test_rock_paper_scissors(matrix):
    third = [
        {"strategy": s, "probability": pytest.approx(1 / 3)} for s in ("rock", "paper", "scissors")
    ]
    found = matrix(RPS, "--format", "json").json()
    assert found == {"value": 0, "row_player": third, "column_player": third}
    assert matrix(RPS).out.count("1/3") == 6
    assert matrix(RPS, "--format", "csv").out.startswith("player,strategy,probability,value\nrow,")


@given(
    st.integers(1, 6).flatmap(
        lambda n: st.lists(
            st.lists(st.integers(-9, 9), min_size=n, max_size=n), min_size=1, max_size=6
        )
    ),
    st.sampled_from([1e-12, 1, 1e12]),
    st.sampled_from([1, 40]),
)
def test_each_mix_secures_the_value(numbers, unit, copies):
    gains = np.tile(numbers, (copies, copies)) * unit  # with copies, too large to solve exactly
    found = solve(Payoffs([""] * len(gains), [""] * len(gains.T), gains.tolist()))
    rows, columns = (
        np.array([s.probability for s in m]) for m in (found.row_player, found.column_player)
    )
    assert (rows.sum(), columns.sum()) == pytest.approx((1, 1))
    assert min(*rows, *columns) >= 0
    secured = ((rows @ gains).min(), (gains @ columns).max())
    assert secured == pytest.approx((found.value,) * 2, abs=1e-9 * unit)


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        ("1.5,-0.5\n-1,1\n", "1 2", "1 2"),
        ("1,5;-0,5\n-1;1\n", "1 2", "1 2"),
        ("3/2  \u22121/2\n -1   +1\n", "1 2", "1 2"),
        ("x,y\n1.5,-0.5\n-1,1\n", "1 2", "x y"),
        ("a,1.5,-0.5\nb,-1,1\n", "a b", "1 2"),
        ("x\ty\na\t1.5\t-0.5\nb\t-1\t1\n", "a b", "x y"),
        ("\ufeffMy game,,\r\n\r\nme,x,y,\r\na,1.5,-0.5,\r\n,,\r\nb,-1,1,\r\n", "a b", "x y"),
        ("# made up\n,x,y\n#1,1.5,-0.5\n#2,-1,1\n", "#1 #2", "x y"),
        (",0,1\n0,1.5,-0.5\n1,-1,1\n", "0 1", "0 1"),
        (",10,20\na,1.5,-0.5\nb,-1,1\n", "a b", "10 20"),
        ("fingers,1,2\n1,1.5,-0.5\n2,-1,1\n", "1 2", "1 2"),
        ("| | x | y |\n|---|--:|:-:|\n| a | 1.5 | -0.5 |\n| b | -1 | 1 |\n", "a b", "x y"),
        ("x    y\n---  ----\n1.5  -0.5\n-1   1\n", "1 2", "x y"),
        ("Matching pennies\nH T\n1.5 -0.5\n-1 1\n", "1 2", "H T"),
        ("1st,2nd\n1.5,-0.5\n-1,1\n", "1 2", "1st 2nd"),
        (",1x,2x\n1y,1.5,-0.5\n2y,-1,1\n", "1y 2y", "1x 2x"),
        ("| | 1 | 2 |\n|--|--|--|\n| a | 1.5 | -0.5 |\n| b | -1 | 1 |\n", "a b", "1 2"),
        ("---  ----\n1.5  -0.5\n-1   1\n---  ----\n", "1 2", "1 2"),
        ("1.5,-0.5\n--------\n-1,1\n", "1 2", "1 2"),
        (",,x,y\n,a,1.5,-0.5\n,b,-1,1\n", "a b", "x y"),
    ],
)
def test_tables_as_people_write_them(matrix, text, rows, columns):
    found = matrix(text, "--format", "json").json()
    assert found["value"] == pytest.approx(0.25)
    assert [share["strategy"] for share in found["row_player"]] == rows.split()
    assert [share["strategy"] for share in found["column_player"]] == columns.split()


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "no row of numbers"),
        ("1,2\n3\n", "missing in row 2, column 2"),
        ("1,oops\n3,4\n", "'oops' is not a number in row 1"),
        ("1,2\nnan,4\n", "'nan' is not a number"),
        ("nan,2\n3,4\n", "'nan' is not a number"),
        ('"1,-1","0,0"\n"0,0","1,-1"\n', "number"),
        ("1,234;2\n3;4\n", "decimals or thousands"),
        ("n,x,y\n1,0,5\n2,5,0\n", "--header"),
        ("fingers,1,2\none,2,-3\ntwo,-3,4\n", "--header"),
        ("3,n/a,\n1,2,4\n5,0,1\n", "'n/a' is not a number"),
        (",L,R\nU,3,\nD,-2,\n", "missing in row 2, column 3"),
        (",C,D\nC,3,3,0,5\nD,5,0,1,1\n", "more numbers"),
        (",L,R\nU,3,-1\nD,-2,1\nTotal,1,0\n", "summary"),
        (",L,R,note\nU,3,-1,safe\nD,-2,1,risky\n", "'safe' is not a number"),
        (",L,R\n,euros,euros\nU,3,-1\nD,-2,1\n", "may be units"),
        ("L,R\nkg,m\n3,-1\n-2,1\n", "may be units"),
        ("1e999999999,1e999999999\n3,-1\n-2,1\n", "out of range in row 1"),
        ("1e999999999,3\n1e999999999,-2\n", "out of range in row 1"),
        ("1,1e-999999999\n3,-1\n", "out of range in row 1"),
        ("#DIV/0!,#N/A\n3,-1\n-2,1\n", "not a number in row 1"),
        ("inf,-inf\n3,-1\n-2,1\n", "not a number in row 1"),
        ("\tL\tR\nU\t4,6\t9,1\nD\t8,2\t3,7\n", "pair of payoffs"),
        ("(3,3);(0,5)\n(5,0);(1,1)\n", "pair of payoffs"),
        (";L;R\nU;3,3;0,5\nD;5,0;1,1\n", "pair of payoffs"),
        ("10,10;0,15\n15,0;5,5\n", "pair of payoffs"),
        ("Left Right\nkg cm\n3 -1\n-2 1\n", "may be units"),
        *[
            (f"{odd},{odd}\n3,-1\n-2,1\n", "a name or a payoff")
            for odd in ("3*", "3 pts", "½", "¥5", "2×10^3", "1/2*", "USD 5", "--")
        ],
        ("U,3*,4*\nD,1,2\n", "a name or a payoff"),
        ("3*,1,2\n4*,2,1\n", "a name or a payoff"),
        ("1,2\n--,--\n3,0\n", "'--' is not a number in row 2"),
        ("1 2\n-- --\n3 0\n", "'--' is not a number in row 2"),
    ],
)
def test_bad_tables(matrix, text, phrase):
    matrix(text).refused(phrase)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,0\n0,1\n-1e10,-1e10\n", 1 / 2),
        ("1,0,1e300\n0,1,1e300\n", 1 / 2),
        ("1e15,-999999999999999\n-1e15,1e15\n", 10**15 / (4 * 10**15 - 1)),
        ("1/3,-1/3\n-0.1,0.1\n", 0),
    ],
)
def test_one_payoff_may_dwarf_the_rest(matrix, text, value):
    assert matrix(text, "--format", "json").json()["value"] == value


@pytest.mark.parametrize("delimiter", "\t;")
@pytest.mark.parametrize("text", ["0,58 0,95\n0,93 0,70\n", "0,58 0,95\n0,93 0,7\n"])
def test_decimal_commas_in_every_cell(matrix, text, delimiter):
    found = matrix(text.replace(" ", delimiter), "--format", "json").json()
    assert found["value"] == pytest.approx(191 / 240)


@pytest.mark.parametrize("huge", [1e6, 1e10, 1e13, 1e100])
def test_a_large_table_gets_its_true_value_or_is_refused(huge):
    size = 200
    gains = np.vstack([np.eye(size), np.full(size, -huge)]).tolist()
    payoffs = Payoffs([""] * (size + 1), [""] * size, gains)
    if huge < 1e14:
        assert solve(payoffs).value == pytest.approx(1 / size, rel=1e-9)
    else:
        with pytest.raises(InputError, match="differ too much"):
            solve(payoffs)
