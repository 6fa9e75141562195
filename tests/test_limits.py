"""Input beyond a limit is refused, and input just within it is answered, under caps."""

import pytest

from tablebase import limits

from .helpers import ROOT, process

resource = pytest.importorskip("resource")

BOARD = "XO./.../..."
LABEL, MATRIX = ["label", "tictactoe"], ["matrix"]
REFUSED = {
    "one line": (LABEL, lambda: "x" * 20 * limits.ROW_CHARACTERS, "1,048,576 characters"),
    "columns": (LABEL, lambda: f"board\tn\n{BOARD}" + "\t1" * limits.COLUMNS, "16,384 columns"),
    "quotes": (LABEL, lambda: f'{BOARD},a","b\n' * 100_000, "quotes that never close"),
    "blank lines": (LABEL, lambda: "\n" * 10**7, "is empty"),
    "rows": (MATRIX, lambda: "1,2\n" * 900_000, "500 strategies"),
    "width": (MATRIX, lambda: "1," * 100_000 + "\n" + "1,2\n" * 400, "500 strategies"),
    "table": (MATRIX, lambda: "1,2\n" * 2_000_000, "4 MB"),
    "query": (["sql", "tictactoe", "--file"], lambda: "FROM plies" + " " * 5_000_000, "4 MB"),
}
ANSWERED = {
    "wide": (LABEL, lambda: "".join(f"{BOARD}{f',{n}a' * 16_000}\n" for n in range(50))),
    "long": (LABEL, lambda: "board,note\n" + f"{BOARD},{'n' * 1_000_000}\n" * 200),
    "moves": (LABEL, lambda: "moves\nb2a1\n" + "b2" * 400_000),
    "payoffs": (
        MATRIX,
        lambda: "\n".join(",".join(str(i * j % 7) for j in range(500)) for i in range(500)),
    ),
}


def capped():
    """Far above what these need, and far below what they would with no limits."""
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_beyond_a_limit(name, cli, solved, tmp_path):
    solved("tictactoe")
    command, content, phrase = REFUSED[name]
    (tmp_path / "file").write_text(content())
    cli(*command, tmp_path / "file").refused(phrase)


@pytest.mark.slow
@pytest.mark.parametrize("name", [*REFUSED, *ANSWERED])
def test_under_a_cap_on_memory_and_time(name, solved, tmp_path):
    solved("tictactoe")
    command, content, *phrase = (REFUSED | ANSWERED)[name]
    (tmp_path / "file").write_text(content())
    outcome = process(*command, tmp_path / "file", preexec_fn=capped)
    assert outcome.code == (2 if phrase else 0), outcome.err


def test_arguments_beyond_a_limit(cli, solved):
    solved("tictactoe")
    cli("generate", "nim" + "-1" * 100).refused("200 characters")
    cli("probe", "tictactoe", "." * (limits.BOARD_CHARACTERS + 1)).refused("65,536 characters")
    cli("probe", "tictactoe", "--moves", "b2 " * (limits.MOVES + 1)).refused("32,000 moves")


def test_a_manifest_beyond_its_limit(cli, copy_of):
    with (copy_of("tictactoe") / "manifest.json").open("r+b") as file:
        file.truncate(10**10)
    cli("info", "tictactoe").refused("manifest.json", "32 MB", code=1)


def test_the_manual_states_every_limit():
    page = (ROOT / "docs" / "commands.md").read_text()
    for name, limit in vars(limits).items():
        if name.isupper():
            assert (f"{limit // 10**6} MB" if "BYTES" in name else f"{limit:,}") in page, name
