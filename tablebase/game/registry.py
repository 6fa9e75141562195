"""The registered games, and the way from a name as typed to its variant."""

import importlib
import pkgutil
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache

from .. import limits, words
from ..errors import InputError
from .family import Family, NameProblem
from .interface import CustomGame, Game
from .protocols import Protocols

_PACKAGE = "tablebase.generators"


@cache
def families() -> dict[str, Family]:
    """Every family by name."""
    names = pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__)
    modules = [importlib.import_module(f"{_PACKAGE}.{module.name}") for module in names]
    found = [value for module in modules for value in vars(module).values()]
    return {family.name: family for family in found if isinstance(family, Family)}


def first_game() -> str:
    """The variant to suggest to a newcomer."""
    return str(importlib.import_module(_PACKAGE).FIRST_GAME)


def family_of(game: Game) -> Family:
    if isinstance(game, CustomGame):
        name = game.variant
        return Family(name, name, name, name, lambda given: game, "the whole game", "")
    return families()[_split(game.variant)[0]]


def title_of(game: Game) -> str:
    """As players call it: the family's title, unless the variant has a name of its own."""
    family = family_of(game)
    title = family.titles.get(game.variant, family.title)
    return f"{title}: {game.subtitle}" if game.subtitle else title


def needs(game: Game) -> list[Game]:
    """Every table that this one leads into, each after those that it needs."""
    found: dict[Game, None] = {}

    def visit(parent: Game) -> None:
        for other in map(resolve, dict.fromkeys(parent.dependencies.values())):
            if other not in found:
                visit(other)
                found[other] = None

    visit(game)
    return list(found)


def expand(name: str) -> Sequence[str]:
    """The variants that a shorthand stands for; any other name stands for itself."""
    with suppress(InputError):
        head, rest = _split(name)
        return families()[head].shorthand(rest) or [name]
    return [name]


@lru_cache(64)
def any_table(name: str) -> Game | None:
    """For the bare name of a family whose boards say which table they are in."""
    family = families().get(name.strip().lower())
    return family.any_table() if family and family.any_table else None


def protocols() -> list[tuple[Game, Protocols]]:
    """Of each family that has any, with the game that reads all its boards."""
    return [
        (family.any_table(), family.protocols())
        for family in families().values()
        if family.any_table and family.protocols
    ]


def knows(name: str) -> bool:
    """Whether a name is that of a built-in family or variant."""
    try:
        return name in families() or bool(resolve(name))
    except InputError:
        return False


def resolve(name: str) -> Game:
    """The variant that a name means, in any everyday spelling. Raises InputError."""
    head, rest = _split(name)
    family = families()[head]
    try:
        game = family.build(rest)
    except NameProblem as problem:
        raise InputError(
            f"{words.echo(name)} is not a variant: {words.echo(str(problem))}. "
            f"The pattern is {family.pattern}, as in {family.example}."
        ) from None
    return _games.setdefault(game.variant, game)


# One object per variant, so that its kernels are built and compiled once.
_games: dict[str, Game] = {}


def _normal_words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name.replace("×", "x").replace("&", "-and-")).lower()
    plain = "".join(c for c in plain if not unicodedata.combining(c) and c not in "'\u2019")
    plain = re.sub(r"(?<=\d)\s*x\s*(?=\d)", "x", plain)
    return [word for word in re.split(r"[-–_\s]+", plain) if word]


def _split(name: str) -> tuple[str, list[str]]:
    """The family's name and the words after it, with aliases written out."""
    if len(name) > limits.NAME_CHARACTERS:
        raise InputError(
            f"{words.echo(name)} is too long: "
            f"a name has at most {limits.NAME_CHARACTERS} characters."
        )
    # Spellings are compared without their hyphens, which so need no entries of their own.
    spellings = {
        spelling.replace("-", ""): meaning
        for family in families().values()
        for spelling, meaning in {family.name: family.name, **family.aliases}.items()
    }
    given = _normal_words(name)
    for length in range(len(given), 0, -1):
        if meaning := spellings.get("".join(given[:length])):
            head, *implied = meaning.split("-")
            return head, implied + given[length:]
    for family in families().values():
        if given and given[0] in family.lookalikes:
            raise InputError(family.lookalikes[given[0]])
    offers = words.did_you_mean(_near_misses(given, spellings))
    raise InputError(
        f"no game is called '{words.echo(name)}'.{offers} `tablebase games` lists them."
    )


def _near_misses(given: list[str], spellings: Iterable[str]) -> list[str]:
    """Variants with a name like this one; failing that, an example from each such family."""
    examples = []
    for length in range(1, len(given) + 1):
        variants = []
        for close in words.nearest("".join(given[:length]), spellings):
            head, rest = _split("-".join([close, *given[length:]]))
            try:
                variants.append(families()[head].build(rest).variant)
            except NameProblem:
                examples.append(families()[head].example)
        if variants:
            return variants
    return examples
