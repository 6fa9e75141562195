"""Keys of encoding 1, for a codec that has since made room below its stage."""

from typing import TYPE_CHECKING

from .codec import Codec

if TYPE_CHECKING:
    from ..array_types import Keys


def _moved(keys: "Keys", old_shift: int, new_shift: int) -> "Keys":
    low = keys & ((1 << min(old_shift, new_shift)) - 1)
    return ((keys >> old_shift) << new_shift) | low


class NarrowKeys:
    def __init__(self, codec: Codec) -> None:
        assert codec.first_stage_shift is not None
        self._narrow = codec.first_stage_shift
        self._wide = codec.stage_shift

    def encode(self, keys: "Keys") -> "Keys":
        return _moved(keys, self._wide, self._narrow)

    def decode(self, stored: "Keys") -> "Keys":
        return _moved(stored, self._narrow, self._wide)
