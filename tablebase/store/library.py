"""The folder of datasets: from what a user types to the datasets that it means."""

import glob
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from .. import words
from ..custom.rulebook import Rulebook
from ..custom.rules_file import RulesFile
from ..errors import InputError, TablebaseError
from ..game import registry
from ..game.interface import Game
from .dataset import StoredDataset, default_library, dir_flag, generate_command
from .manifest import BOOK, MANIFEST, NO_SYMMETRY, POSITIONS, PROOF, PROOF_SUFFIX, split_searched
from .swap import has_manifest, work_folder_of

Location = str | os.PathLike[str]

_NAMED_GAMES = 8


class Target(NamedTuple):
    """A dataset that can be generated."""

    game: Game
    symmetric: bool

    @classmethod
    def named(cls, name: str, symmetric: bool = True) -> "Target":
        """A built-in game."""
        variant, suffix = _split_suffix(name)
        return cls(registry.resolve(variant), symmetric and not suffix)

    @property
    def name(self) -> str:
        return self.game.variant + NO_SYMMETRY * (not self.symmetric)

    def needs(self) -> list["Target"]:
        return [Target(game, self.symmetric) for game in registry.needs(self.game)]


def _split_suffix(name: str) -> tuple[str, str]:
    variant, suffixes = re.subn(f"(?i){NO_SYMMETRY}$", "", name.strip())
    return variant, NO_SYMMETRY * suffixes


def _is_dataset(path: Path) -> bool:
    """True of a damaged one too, so that it is reported and not passed over."""
    if has_manifest(path):
        return True
    # A solve that was stopped as it moved its files in leaves no manifest.
    table = PROOF if PROOF_SUFFIX.search(path.name) else POSITIONS
    return os.path.lexists(path / table) and not work_folder_of(path).exists()


def natural_order(path: Path) -> list[tuple[int, str]]:
    """Sorts 9x9 before 10x10."""
    return [(int(number or -1), rest) for number, rest in re.findall(r"(\d*)(\D*)", str(path))]


def comparable(paths: Iterable[Path]) -> list[Path]:
    """A proof, a book or a -nosym table would repeat its game. Folders go by their manifests."""

    def name(path: Path) -> str:
        with suppress(TablebaseError):
            return StoredDataset.open(path).manifest.variant
        return path.name

    named = {path: name(path) for path in paths}
    return [p for p, n in named.items() if not (n.endswith(NO_SYMMETRY) or split_searched(n)[1])]


class Library:
    def __init__(
        self, path: Location | None = None, rules: Location | Rulebook | None = None
    ) -> None:
        if not isinstance(rules, Rulebook):
            rules = Rulebook(None if rules is None else RulesFile(Path(rules).expanduser()))
        self.rulebook = rules
        self.path = default_library() if path is None else Path(path).expanduser()
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise InputError(f"the library {self.path} is not a folder. Give --dir a folder.")

    def distrust_cache(self) -> None:
        """From here on, a user's game is listed from its rules and never recalled."""
        self.rulebook.means = self.rulebook.means._replace(trusts_cache=False)

    def _own_name(self, name: str) -> str | None:
        """The folder's name, if this means a game that is not built in."""
        variant, suffix = _split_suffix(name)
        found = self.rulebook.find(variant)
        return found + suffix if found else None

    def target(self, name: str, symmetric: bool = True, plies: int | None = None) -> Target:
        """A built-in game or the user's own, which need be listed only `plies` deep."""
        if own := self._own_name(name):
            variant, suffix = _split_suffix(own)
            return Target(self.rulebook.game(variant, plies), symmetric and not suffix)
        try:
            return Target.named(name, symmetric)
        except InputError as error:
            if source := self.rulebook.own:
                own = words.some(self.rulebook.names, "and", _NAMED_GAMES)
                raise InputError(f"{error} {source.path} has {own}.") from None
            folder = self._open_literal(name)
            if folder and folder.manifest.openspiel:
                return Target(folder.game(), symmetric and folder.manifest.symmetric)
            if folder or name.endswith(".py") or Path(f"{name}.py").is_file():
                advice = "A game of your own needs --rules FILE.py, beside its class's name."
                raise InputError(f"{error} {advice}") from None
            raise

    def targets(self, name: str, symmetric: bool = True) -> list[Target]:
        """A name may stand for several, and a glob for some of the user's games."""
        names = registry.expand(name)
        if glob.has_magic(name) and (source := self.rulebook.own):
            names = [own for own in self.rulebook.names if fnmatchcase(own, name.lower())]
            if not names:
                known = words.some(self.rulebook.names, "and", _NAMED_GAMES)
                raise InputError(f"no game matches {words.echo(name)}. {source.path} has {known}.")
        return [self.target(own, symmetric) for own in names]

    def folder(self, path: Path) -> StoredDataset:
        return StoredDataset.open(path, self.path, self.rulebook)

    def generate_command(self, name: str, *flags: str) -> str:
        variant = split_searched(name)[0].removesuffix(NO_SYMMETRY)
        source = self.rulebook.source_of(variant)
        if source and source.openspiel:
            name = name.replace(variant, source.openspiel)
        elif isinstance(source, RulesFile):
            flags += ("--rules", str(source.path))
        if (suffix := PROOF_SUFFIX.search(name)) and suffix[1]:
            flags += ("--board", "BOARD")
        if split_searched(name)[1] == f"-{BOOK}":
            flags += ("--book", "PLIES")
        return generate_command(name, self.path, *flags)

    def has(self, target: Target) -> bool:
        return _is_dataset(self.path / target.name)

    def work_folder(self, name: str) -> Path:
        return work_folder_of(self.path / name)

    def paths(self) -> list[Path]:
        found = self.path.iterdir() if self.path.is_dir() else ()
        return sorted(filter(_is_dataset, found), key=natural_order)

    def unfinished(self) -> list[str]:
        return sorted(
            path.name[1:].removesuffix(".partial") for path in self.path.glob(".*.partial")
        )

    def command(self, *arguments: str) -> str:
        return words.command(*arguments, *dir_flag(self.path))

    def open(self, dataset: Location) -> StoredDataset:
        """A variant in the library, or a path to a dataset."""
        name = os.fspath(dataset)
        if not isinstance(dataset, str) or _has_folder(name):
            return self._open_path(Path(name).expanduser())
        variant, suffix = split_searched(name := name.strip())
        if suffix:
            return self._open_searched(variant, suffix)
        try:
            meant = self._own_name(name) or Target.named(name).name
        except InputError:
            if folder := self._open_literal(name):
                return folder
            if glob.has_magic(name):
                raise InputError(
                    f"{words.echo(name)} is a glob, and one dataset is needed here."
                ) from None
            meant = self.target(name).name
        if _is_dataset(self.path / meant):
            return self._open_named(meant)
        if folder := self._open_literal(name):
            return folder
        for kind in (BOOK, PROOF):
            if any(_is_dataset(home / f"{meant}-{kind}") for home in self.searched_homes):
                raise InputError(
                    f"{meant} has no table in {self.path}. Its {kind} is {meant}-{kind}."
                )
        if not self._own_name(name) and not (game := Target.named(name).game).codec.fits_key:
            small = registry.family_of(game).ladder[:1]
            command = self.command("prove", meant)
            raise InputError(
                f"{meant} is too large to have a table. Name a smaller one"
                f"{''.join(f', as in {name}' for name in small)}, or try `{command}`."
            )
        command = self.generate_command(meant)
        if self.work_folder(meant).exists():
            raise InputError(f"{meant} is unfinished. Resume it with `{command}`.")
        raise InputError(
            f"{meant} is not in {self.path.absolute()}. Make it with `{command}`, "
            "or give --dir the folder that has it."
        )

    def table_or_book(self, dataset: Location) -> StoredDataset:
        """As `open`; but a variant that has no table may have a book, which answers as well."""
        if isinstance(dataset, str) and registry.knows(dataset) and not self._own_name(dataset):
            with suppress(InputError):
                target = Target.named(dataset)
                books = (home / f"{target.name}-{BOOK}" for home in self.searched_homes)
                if not self.has(target) and (path := next(filter(_is_dataset, books), None)):
                    return self.folder(path)
        return self.open(dataset)

    @property
    def searched_homes(self) -> tuple[Path, Path]:
        """Where proofs and books may lie: in the library, or among those that it ships."""
        return self.path, self.path / "proofs"

    def _open_searched(self, variant: str, suffix: str) -> StoredDataset:
        if _is_dataset(self.path / f"{variant}{suffix}"):
            return self._open_named(variant + suffix)
        meant = (self._own_name(variant) or self.target(variant).name) + suffix
        if _is_dataset(self.path / meant):
            return self._open_named(meant)
        if folder := self._open_literal(variant + suffix):
            return folder
        if _is_dataset(shipped := self.searched_homes[-1] / meant):
            return self.folder(shipped)
        state = "is unfinished" if self.work_folder(meant).exists() else f"is not in {self.path}"
        raise InputError(f"{meant} {state}. Make it with `{self.generate_command(meant)}`.")

    def searched(self, name: str) -> Game:
        """The game for a command that searches. A family's bare name may read all its boards."""
        return registry.any_table(name) or self.target(name).game

    def open_family(self, game: Game) -> list[StoredDataset]:
        """Every dataset whose positions a game from `registry.any_table` can read."""
        paths = [path for path in self.paths() if path.name.startswith(f"{game.variant}-")]
        folders = [self._open_named(p.name) for p in paths if registry.knows(p.name)]
        if found := [folder for folder in folders if folder.game().kernel_id == game.kernel_id]:
            return found
        command = self.generate_command(registry.families()[game.variant].example)
        raise InputError(f"{self.path} has no {game.variant} table. Make one with `{command}`.")

    def game_and_table(self, name: str) -> tuple[Game, StoredDataset | None]:
        """For a command that can do without a table."""
        if not _has_folder(name) and not self._open_literal(name):
            target = self.target(name)
            tables = (target, target._replace(symmetric=not target.symmetric))
            found = (self.open_target(t) for t in tables if self.has(t))
            folder = next(found, None)
            return folder.game() if folder else target.game, folder
        folder = self.open(name).require_table()
        return folder.game(), folder

    def open_target(self, target: Target) -> StoredDataset:
        return self._open_named(target.name)

    def _open_named(self, name: str) -> StoredDataset:
        folder = self.folder(self.path / name)
        if folder.manifest.variant != name:
            raise InputError(
                f"{folder.path} holds {folder.manifest.variant}, not {name}. Rename the folder."
            )
        return folder

    def _open_literal(self, name: str) -> StoredDataset | None:
        """A dataset whose folder was renamed, in the library or where we stand."""
        found = filter(_is_dataset, (self.path / name, Path(name)) if name else ())
        return next(map(self.folder, found), None)

    def _open_path(self, path: Path) -> StoredDataset:
        if path.name == MANIFEST:
            path = path.parent
        if not _is_dataset(path):
            problem = (
                f"it has no {MANIFEST}" if os.path.lexists(path) else "there is no such folder"
            )
            raise InputError(
                f"{words.echo(str(path))} is not a dataset: {problem}. "
                "`tablebase info` lists the library."
            )
        return self.folder(path)

    def glob(self, pattern: str) -> list[Path] | None:
        """The folders that a glob matches, or a name from `registry.any_table`; else None."""
        if family := registry.any_table(pattern):
            pattern = f"{family.variant}-*"
        if not glob.has_magic(pattern) or _is_dataset(Path(pattern)):
            return None
        if _has_folder(pattern):
            found = map(Path, glob.glob(str(Path(pattern).expanduser())))  # noqa: PTH207
            paths = sorted(filter(_is_dataset, found), key=natural_order)
        else:
            paths = [p for p in self.paths() if fnmatchcase(p.name.lower(), pattern.lower())]
        if not paths:
            listing = self.command("info")
            raise InputError(f"no dataset matches {words.echo(pattern)}. `{listing}` lists them.")
        return paths

    def open_comparable(self, pattern: str) -> list[StoredDataset]:
        """One dataset, or the `comparable` ones of a glob."""
        paths = self.glob(pattern)
        if paths is None:
            return [self.open(pattern)]
        folders = list(map(self.folder, comparable(paths)))
        if not folders:
            raise InputError(
                f"a glob skips proofs, books and {NO_SYMMETRY} tables, and {words.echo(pattern)} "
                f"matches nothing else. Name one, such as {paths[0].name}."
            )
        seen: dict[str, StoredDataset] = {}
        for folder in folders:
            if (first := seen.setdefault(folder.manifest.variant, folder)) is not folder:
                raise InputError(
                    f"{first.path} and {folder.path} both hold {folder.manifest.variant}, "
                    "which would be counted twice. Narrow the glob."
                )
        return folders


def _has_folder(name: str) -> bool:
    return "/" in name or os.sep in name or name in (".", "..")
