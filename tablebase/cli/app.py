"""The commands, and how each kind of failure ends. Results go to stdout, all else to stderr."""

import sys
from collections.abc import Sequence

import typer

from .. import progress
from ..errors import InputError, TablebaseError
from ..game import registry
from .ask import ask
from .count import count
from .export import export
from .games import games
from .generate import generate
from .info import info
from .label import label
from .matrix import matrix
from .odds import odds
from .play import play
from .probe import probe
from .prove import prove
from .report import report
from .serve import serve
from .sql import sql
from .uci import uci
from .verify import verify

_COMMANDS = (
    games,
    generate,
    info,
    sql,
    ask,
    probe,
    verify,
    count,
    odds,
    label,
    export,
    prove,
    play,
    report,
    serve,
    uci,
    matrix,
)
_SETTINGS: dict[object, dict[str, bool]] = {
    # A board or a query may begin with a dash.
    sql: {"ignore_unknown_options": True},
    probe: {"ignore_unknown_options": True},
    ask: {"allow_extra_args": True},  # to explain them itself
}

# Typer has its own copy of click in some versions and not in others.
_UsageError = typer.BadParameter.__mro__[1]


def _app() -> typer.Typer:
    app = typer.Typer(
        help="Solve two-player games into Parquet tablebases, and question them with SQL.",
        epilog=f"Begin with: tablebase generate {registry.first_game()}",
        add_completion=False,
        rich_markup_mode=None,
    )
    for command in _COMMANDS:
        app.command(context_settings=_SETTINGS.get(command))(command)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    if list(arguments) == ["--version"]:
        from importlib.metadata import version

        print(f"tablebase {version('game-tablebase')}")
        return 0
    try:
        command = typer.main.get_command(_app())
        with command.make_context("tablebase", list(arguments) or ["--help"]) as context:
            command.invoke(context)
        sys.stdout.flush()
    except typer.Exit as request:
        return request.exit_code
    except TablebaseError as error:
        return _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        resume = (
            " The same command resumes it." if arguments[:1] in (["generate"], ["prove"]) else ""
        )
        progress.say(f"Interrupted.{resume}")
        return 130
    except BrokenPipeError:
        progress.discard(sys.stdout)  # the reader, such as `head`, has what it wants
    except OSError as error:
        return _fail(f"{error.filename or 'the output'}: {error.strerror or error}.", 2)
    except MemoryError:
        return _fail("memory ran out. Ask for fewer rows, or free some.", 2)
    except Exception as error:
        if not isinstance(error, _UsageError):
            raise
        name = getattr(error.ctx, "command_path", "tablebase")  # type: ignore[attr-defined]
        problem = " ".join(error.format_message().split())  # type: ignore[attr-defined]
        stop = "" if problem.endswith((".", "?", "?)")) else "."
        return _fail(f"{problem}{stop} See `{name} --help`.", 2)
    return 0


def _fail(message: str, code: int) -> int:
    progress.say(f"error: {message}")
    return code
