"""Probing for a question's added columns, which are NULL where the rules are not at hand."""

from collections.abc import Callable, Sequence
from functools import cache

from .. import progress, words
from ..errors import InputError
from ..play.prober import Prober
from ..store.dataset import StoredDataset


def by_variant(
    folders: Sequence[StoredDataset], columns: Sequence[str]
) -> Callable[[str], Prober | None]:
    """They ignore any clock, as `value` and `depth` do."""
    named = {folder.manifest.variant: folder for folder in folders}

    @cache
    def prober_of(variant: str) -> Prober | None:
        try:
            named[variant].sources()
            return Prober(named[variant], fifty_move=False)
        except InputError as error:
            verb = "are" if columns[1:] else "is"
            progress.say(f"note: {words.listed(columns)} {verb} NULL: {error}")
            return None

    return prober_of
