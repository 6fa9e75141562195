"""Every error that we raise on purpose. A message names the cause and the way out."""


class TablebaseError(Exception):
    """The base of all our errors."""


class InputError(TablebaseError):
    """A request that cannot be met: a bad name, board or query, or a solve too large to fit."""


class DamagedDatasetError(TablebaseError):
    """A dataset with a missing or altered file, or with a row that the rules contradict."""


class UnfinishedError(TablebaseError):
    """A search that had to stop before it had its answer."""


class StaleError(InputError):
    """A dataset of a user's game, which has changed since."""


class ReplacedError(InputError):
    """A dataset that was solved again, with other bytes, while it was being read."""
