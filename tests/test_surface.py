"""What programs may rely on. Add to surface.txt when you add to the product; never take away.

`python -m tests.test_surface` prints what the file should be.
"""

import dataclasses
import inspect
from pathlib import Path

import typer

import tablebase
from tablebase.analyse import questions
from tablebase.cli.app import _app
from tablebase.explorer.app import build
from tablebase.store import manifest, schema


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


def surface():
    yield from python()
    for name, command in typer.main.get_command(_app()).commands.items():
        yield " ".join(["command", name, *(own.opts[0] for own in command.params)])
    for question in questions.questions().values():
        yield " ".join(["question", question.name, *question.parameters])
    for route in build(None, None).routes:
        if route.path.startswith("/api") and route.path != "/api/view":
            yield f"route {max(route.methods - {'HEAD'})} {route.path}"
    tables = {
        "positions": (*schema.FULL, schema.PASS_VALUE),
        **{
            view: getattr(schema, view.upper())
            for view in ("plies", "openings", "proof", "datasets")
        },
    }
    for view, columns in tables.items():
        yield from (f"column {view}.{column.name} {column.type}" for column in columns)
    yield " ".join(["manifest", *(field.name for field in dataclasses.fields(manifest.Manifest))])


def test_the_surface_is_as_declared():
    assert sorted(surface()) == Path(__file__).with_name("surface.txt").read_text().splitlines()


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
