"""Each parser that we wrote, as a function of any bytes: it gives an answer, or one line of error.

test_fuzz.py drives these with Hypothesis. `python -m tests.fuzz TARGET -max_total_time=60` is a
coverage-guided run, which needs the extra `fuzz`.
"""

import io
import json
import sys
import tempfile
from contextlib import redirect_stderr, suppress
from functools import cache, wraps
from pathlib import Path

if __name__ == "__main__":
    import atheris

    atheris.instrument_imports(include=["tablebase"]).__enter__()

from tablebase import TablebaseError
from tablebase.exchange import layout, loading, payoffs, reading
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.play import lines, review
from tablebase.play.cell_codes import board_of
from tablebase.query.views import Views
from tablebase.records import pgn, sgf
from tablebase.show import prose
from tablebase.store import card, manifest
from tablebase.store.dataset import StoredDataset

FIXTURES = Path(__file__).with_name("format-1")
OTHER_NOTATIONS = ["chess-kqvkr", "chess-kpvkp", "chess-3x3", "draughts", "morris9", "kalah-6-n12"]
OTHER_NOTATIONS += ["connect4-12x2", "hex-3x3-swap", "fanorona-n4", "reversi-8x8", "morris9-4v3"]
LABELLED = ["tictactoe", "connect4-5x4", "nim-3-4-5", "chess-kqvkr", "kalah-2x4"]
TARGETS = {}


@cache
def games():
    examples = [family.example for family in registry.families().values()]
    return list(map(registry.resolve, dict.fromkeys(examples + OTHER_NOTATIONS)))


def target(seeds):
    """`seeds` gives sound inputs, from which to stray."""

    def register(parse):
        @wraps(parse)
        def checked(data):
            try:
                with redirect_stderr(io.StringIO()):
                    parse(data)
            except TablebaseError as error:
                assert str(error).isprintable(), repr(str(error))
                assert len(str(error)) < 1000

        TARGETS[parse.__name__] = checked, cache(lambda: [seed.encode() for seed in seeds()])
        return checked

    return register


def chosen(options, data):
    """The first byte picks, and the others are the input."""
    return options[sum(data[:1]) % len(options)], data[1:]


def as_typed(data):
    return data.decode(errors="surrogateescape")


def some_game(game):
    """The boards and the moves of a few plies."""
    position, boards, moves = Position.start(game), [], []
    while len(moves) < 6 and (children := position.moves()):
        boards.append(position.board)
        moves.append(list(children)[len(children) // 2])
        position = children[moves[-1]]
    return boards, " ".join(moves)


@target(lambda: [game.variant for game in games()] + ["Connect Four 5 x 4", "chess-n4"])
def names(data):
    for name in registry.expand(as_typed(data))[:2]:
        variant = registry.resolve(name).variant
        assert registry.resolve(variant).variant == variant


@target(lambda: [chr(n) + b for n, game in enumerate(games()) for b in some_game(game)[0][::2]])
def boards(data):
    """FEN too."""
    game, text = chosen(games(), data)
    position = lines.read_board(game, as_typed(text))
    assert Position.parse(game, position.board).key == position.key
    position.moves()


@target(lambda: [chr(n) + some_game(game)[1] for n, game in enumerate(games())])
def moves(data):
    game, text = chosen(games(), data)
    start = game.notation.board(game.start)
    line = lines.set_up(game, start, as_typed(text))
    assert lines.set_up(game, start, line.moves) == line


@cache
def scratch():
    return tempfile.TemporaryDirectory()


@target(lambda: [json.dumps(json.loads(p.read_text())) for p in FIXTURES.glob("*/manifest.json")])
def manifests(data):
    """A forger mends the digest."""
    with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError):
        content = json.loads(data)
        del content["digest"]
        data = json.dumps({**content, "digest": manifest._digest(content)}).encode()
    try:
        found = manifest.Manifest.from_json(data)
    except (ValueError, manifest.NewerFormat) as problem:
        assert str(problem).isprintable()
        return
    folder = StoredDataset(Path("library", "dataset"), found)
    assert all((folder.path / f.path).is_relative_to(folder.path) for f in found.files)
    assert ".." not in "".join([*(file.path for file in found.files), *found.needs])
    assert card.verdict(found).isprintable()
    assert prose.dataset(found, "here", {}).replace("\n", "").isprintable()
    views = Views([folder])
    assert all(map(views.definition, views.columns()))
    if not found.rules_sha256:
        folder.game()


def sheets():
    for number, name in enumerate(LABELLED):
        played, line = some_game(registry.resolve(name))
        yield chr(number) + "id,board\r\n" + "".join(f'7,"{board}"\r\n' for board in played)
        yield f"{chr(number)}A title\n\nwho;moves\nAda;{line}\n"
    yield "\0a3\tb3\tc3\ta2\tb2\tc2\ta1\tb1\tc1\nx\to\tb\tb\tb\tb\tb\tb\tb\n"
    yield "\1m1,m2,m3\n1,2,3\n3,3,\n"
    yield '\0[{"id": 1.5, "board": "XO./.../...", "tags": [1, {"a": null}]}, {"moves": ["b2"]}]'
    yield '\0{"board": [["X", "", ""], ["", "", ""], ["", "", ""]]}\n{"board": "X........"}\n'


@target(sheets)
def label_files(data):
    name, content = chosen(LABELLED, data)
    grader, request = reading.Grader(registry.resolve(name)), layout.Request("f", None, None)
    with loading.loaded(io.BytesIO(content), grader, request) as found:
        for columns in found.batches():
            assert len(columns) == len(found.schema) + 2 * found.of_records
            assert len(found.given(columns)) == len(columns[0])


@target(
    lambda: [
        ",a,b\nc,1,-2\nd,1/2,5%\n",
        "1,5;2\n(3);1e3\n",
        "# x\n1 2\n3 4\n",
        "a/b\t1\n1\t0",
        "array([[ 3., -1.],\n [-2., 1e1]])",
        'NFG 1 R "t" { "A" "B" } { 2 1 } 1/2 -1/2 .5 -0.5',
        'NFG 1 R "t" { "A" "B" } { { "u" } { "l" "r" } } "" { { "" 1, -1 } } 1 0',
    ]
)
def payoff_tables(data):
    (path := Path(scratch().name, "table.csv")).write_bytes(data)
    rows, columns, gains = payoffs.read_payoffs(path, None)
    assert [len(row) for row in gains] == [len(columns)] * len(rows) != []


def played(reader, names, data):
    name, text = chosen(names, data)
    game = registry.any_table(name) or registry.resolve(name)
    for record in reader.read(text.decode(errors="replace").splitlines(True), game, "f"):
        assert (record.fault or "").isprintable()
        review.follow(game, *lines.separate(game, record.board, record.moves), lambda table: True)


@target(
    lambda: [
        '\0[Event "a \\"b"]\n\n1. e4 {c} d5 (1... e5 $1) 2. exd5 Nf6 3. Bb5+ c6 ; d\n*',
        '\0[SetUp "1"]\n[FEN "r3k3/1P6/8/8/8/8/7p/R3K3 w Qq - 0 1"]\n1. bxa8=Q+ Kf7 2. O-O-O 1-0',
        '\1[GameType "21"]\n[FEN "B:W18,K30:B14,1"] 1. 14x23 30-26 1-1',
        '\2[Result "9-7"]\n1. D3 D2\n2. B1 D4\n3. A3 9-7',
    ]
)
def pgn_records(data):
    played(pgn, ["chess", "draughts-n3", "reversi-4x4"], data)


@target(
    lambda: [
        "\0(;GM[1]SZ[3]KM[0.5]AB[aa:ab]PL[W]C[\\]];W[bb](;B[])(;B[cc]))",
        "\1(;GM[11]SZ[3];B[a1];W[swap-pieces];B[resign])",
    ]
)
def sgf_records(data):
    played(sgf, ["go-3x3", "hex-3x3-swap"], data)


@target(lambda: ["1,-1,0\n[[1, -1, 0], [0., 0, 0], [0, 0, 0]] X", "r,y,_\nry_______"])
def coded_cells(data):
    codes, _, board = as_typed(data).partition("\n")
    game = registry.resolve("tictactoe")
    lines.read_board(game, board_of(game, board, codes))


if __name__ == "__main__":
    check, seeds = TARGETS[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds()):
            Path(corpus, str(number)).write_bytes(seed)
        bounds = ["-timeout=20", "-rss_limit_mb=2000", "-max_len=4096", "-seed=1"]
        atheris.Setup([sys.argv[0], corpus, *bounds, *sys.argv[2:]], check)
        atheris.Fuzz()
