"""The name of a user's game, which is also the name of its folder."""

import hashlib
import inspect
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from numbers import Real
from typing import Any

from .. import words
from ..errors import InputError
from ..game import registry
from .rules import Definition, Rules

_NAME = r"[a-z0-9]+(-[a-z0-9]+)*"
_LONGEST = 100
_LONGEST_VALUE = 24


def name_of(game: Definition) -> str:
    """Raises InputError for one that cannot be a folder's."""
    kind = game if isinstance(game, type) else type(game)
    declared = vars(kind).get("name")
    name = declared if isinstance(declared, str) else kind.__name__
    if isinstance(game, Rules):
        has_own = "name" in vars(game) or isinstance(getattr(kind, "name", None), property)
        name = str(game.name) if has_own else with_settings(name, settings_of(game))
    name = name.lower().replace("_", "-").strip("-")
    if not re.fullmatch(_NAME, name) or re.search("-(nosym|proof(-.*)?)$", name):
        problem = "is not letters, digits and hyphens"
    elif len(name) > _LONGEST:
        problem = f"has over {_LONGEST} characters"
    elif registry.knows(name):
        problem = "belongs to a built-in game"
    else:
        return name
    raise InputError(
        f"the name '{words.echo(name)}' {problem}. "
        f'Give {kind.__name__} another: name = "my-game".'
    )


def settings_of(rules: Rules) -> dict[str, Any]:
    """An instance's arguments by name, with the defaults of any that it was not given."""
    given, named = rules._arguments
    with suppress(TypeError, ValueError):
        bound = inspect.signature(rules.__init__).bind(*given, **named)  # type: ignore[misc]
        bound.apply_defaults()
        pairs = bound.arguments.items()
        return {name: own for name, own in pairs if not isinstance(own, tuple | dict) or own}
    return named


def with_settings(stem: str, settings: Mapping[str, Any]) -> str:
    """`pinch-width3-komi0p5`."""
    parts = (_bare(name) + _spelt(value) for name, value in settings.items())
    return "-".join([stem, *parts])


def _bare(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text.lower())


def _spelt(value: object) -> str:
    if isinstance(value, bool) or value is None:
        return {True: "-yes", False: "-no", None: "-none"}[value]
    if isinstance(value, Real):
        number = repr(float(value)).removesuffix(".0")
        return _bare(number.replace("-", "minus").replace(".", "p"))
    if isinstance(value, Enum):
        return f"-{_bare(value.name)}"
    if isinstance(value, tuple | list) and value:
        text = "x".join(_spelt(part).removeprefix("-") for part in value)
    elif isinstance(value, str) and value and value == _bare(value):
        text = f"-{value}"
    elif hasattr(value, "__name__"):
        text = f"-{_bare(value.__name__)}"
    else:
        text = ""
    return text if 0 < len(text) <= _LONGEST_VALUE else f"-{_digest(value)}"


def _digest(value: object) -> str:
    """Of a value that has no short spelling. It must be the same in every process."""
    text = repr(sorted(map(repr, value)) if isinstance(value, set | frozenset) else value)
    return hashlib.sha256(re.sub(r" at 0x\w+", "", text).encode()).hexdigest()[:8]
