"""What programs may rely on. Add to surface.txt when you add to the product; never take away.

`python -m tests.test_surface` prints what the file should be.
"""

import dataclasses
import inspect
import io
import json
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

import pytest
import typer

import tablebase
from tablebase.cli.app import _app, run
from tablebase.explorer.app import build
from tablebase.play import probe
from tablebase.query import questions
from tablebase.store import manifest, schema

FIXTURES = Path(__file__).with_name("format-1")
ASKED_OF = {"zugzwang": "chopsticks", "score-distribution": "awari-n2", "komi": "kalah-2x4"}
OF_CHESS = ("cursed-wins", "longest-dtz")
FEN = "8/8/8/8/8/2k5/1R6/K7 w"


def parameters(function):
    bare = [
        own.replace(annotation=own.empty)
        for own in inspect.signature(function).parameters.values()
        if own.name != "self"
    ]
    return str(inspect.Signature(bare))


def python():
    for name in sorted(tablebase.__all__):
        thing = getattr(tablebase, name)
        if inspect.isfunction(thing):
            yield f"python {name}{parameters(thing)}"
            continue
        fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
        bases = [base.__name__ for base in thing.__bases__ if issubclass(base, Exception)]
        yield " ".join(["python", name, *bases, *(field.name for field in fields)])
        for member, value in vars(thing).items():
            if not member.startswith("_"):
                yield f"python {name}.{member}{parameters(value) if callable(value) else ''}"


def names_of(kind):
    return [field.name for field in dataclasses.fields(kind)]


def outputs(folder):
    """The names in what each command prints, or exports."""
    (folder / "moves.txt").write_text("b2 a1\n")
    (folder / "payoffs.csv").write_text("1,0\n0,1\n")
    for line in (
        *("games", "games tictactoe", "generate tictactoe", "generate tictactoe --dry-run"),
        *("info", "info tictactoe", "ask", "probe tictactoe", "verify tictactoe --quick"),
        *("count tictactoe --plies 1", "odds tictactoe", "odds tictactoe --games 9"),
        *("odds tictactoe --list", "odds tictactoe --max-plies 2", "label tictactoe moves.txt"),
        *("prove tictactoe --no-certificate", "matrix payoffs.csv"),
        *(
            f"ask tictactoe {name}"
            for name in questions.questions()
            if name not in (*ASKED_OF, *OF_CHESS)
        ),
        *(f"ask {FIXTURES / dataset} {name}" for name, dataset in ASKED_OF.items()),
        *(
            f"export tictactoe out.json{flags}"
            for flags in ("", " --edges", " --expand --split 90/10")
        ),
    ):
        arguments = line.split() + ["--dir", "."] * (not line.startswith("matrix"))
        exported = line.startswith("export")
        with chdir(folder), redirect_stdout(io.StringIO()) as out:
            assert run([*arguments, *(["--force"] if exported else ["--format", "json"])]) == 0
        found = json.loads((folder / "out.json").read_text() if exported else out.getvalue())
        names = found if isinstance(found, dict) else found[0]
        yield f"output {line.replace(f'{FIXTURES}/', '')}: {' '.join(names)}"


def chess_outputs(folder):
    table = tablebase.generate("chess-krvk", folder)
    for name in OF_CHESS:
        yield f"output ask chess-krvk {name}: {' '.join(table.ask(name).columns)}"
    (folder / "boards.txt").write_text(FEN)
    for command in (["label", "chess", "boards.txt"], ["prove", "chess", "--board", FEN]):
        with chdir(folder), redirect_stdout(io.StringIO()) as out:
            assert run([*command, "--dir", ".", "--format", "json"]) == 0
        yield f"output {command[0]} chess: {' '.join(json.loads(out.getvalue())[0])}"


def surface():
    yield from python()
    for name, command in typer.main.get_command(_app()).commands.items():
        yield " ".join(
            [
                "command",
                name,
                *(name for own in command.params for name in own.opts + own.secondary_opts),
            ]
        )
    for question in questions.questions().values():
        yield " ".join(["question", question.name, *question.parameters])
    for route in build(None, None).routes:
        if route.path.startswith(("/api", "/standard")) and route.path != "/api/view":
            yield f"route {max(route.methods - {'HEAD'})} {route.path}"
    tables = {
        "positions": (*schema.FULL, schema.PASS_VALUE, schema.PASS_KEY, *schema.CLOCK),
        **{
            view: getattr(schema, view.upper())
            for view in ("plies", "openings", "proof", "datasets")
        },
    }
    for view, columns in tables.items():
        yield from (f"column {view}.{column.name} {column.type}" for column in columns)
    for kind in (manifest.Manifest, manifest.Start, manifest.File, manifest.OwnColumn):
        yield " ".join(["manifest", kind.__name__, *names_of(kind)])
    for kind in (*probe.Probe.__subclasses__(), *probe.Move.__subclasses__()):
        yield " ".join(["also", kind.__base__.__name__, *kind.__annotations__])
    with tempfile.TemporaryDirectory() as folder:
        yield from outputs(Path(folder))
        yield from chess_outputs(Path(folder))


@pytest.mark.xdist_group("chess")
def test_the_surface_is_as_declared():
    assert sorted(surface()) == Path(__file__).with_name("surface.txt").read_text().splitlines()


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
