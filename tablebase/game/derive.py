"""The rules over keys, derived from the rules over boards and the codec."""

from collections.abc import Callable

from .codec import BoardCodec, Codec
from .kernel import Buffer, kernel, lowest_bit
from .logic import EFFECT_BITS, MAX_GAIN, OPEN, AnyLogic, KeyLogic, grouped
from .outcome import DRAW, ONGOING


def _effect_bits(codec: Codec, max_score: int | None, moves_again: bool) -> int:
    """A move's number must carry any extra turn, and any gain that the key leaves out."""
    if codec.keeps_lead:
        return EFFECT_BITS if moves_again else 0
    if max_score is None or max_score > MAX_GAIN:
        raise ValueError(f"keys that leave out the lead need a max_score of at most {MAX_GAIN}")
    return EFFECT_BITS


def on_keys(logic: AnyLogic, codec: Codec, max_score: int | None) -> KeyLogic:
    if isinstance(logic, KeyLogic):
        return logic
    if not isinstance(codec, BoardCodec):
        raise TypeError("rules over boards need a BoardCodec")
    result, legal, play, groups, group_size, number, _, moves_again = grouped(logic)
    effect_bits = _effect_bits(codec, max_score, moves_again)
    decode = codec.decode
    encode_child = codec.build_encode_child()
    keeps_lead = codec.keeps_lead

    @kernel
    def key_result(key: int) -> int:
        own, other, _, lead = decode(key)
        margin = result(own, other)
        return OPEN if margin == OPEN else lead + margin

    @kernel
    def numbered(move: int, gain: int, again: bool) -> int:
        # A gain that the key records is no effect of the move.
        effect = (0 if keeps_lead else 2 * gain) + again
        return (number(move) << effect_bits) | effect

    @kernel
    def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
        own, other, turn, lead = decode(key)
        for group in range(groups):
            rest = legal(own, other, group)
            while rest:
                move = group * group_size + lowest_bit(rest)
                rest &= rest - 1
                next_own, next_other, gain, again = play(own, other, move)
                next_lead = lead + gain if again else -lead - gain
                child = next_own, next_other, turn ^ (not again), next_lead
                keys[at] = encode_child(key, move, child)
                moves[at] = numbered(move, gain, again)
                at += 1
        return at

    return KeyLogic(key_result, successors, effect_bits)


def build_outcome(result: Callable[[int], int]) -> Callable[[int], int]:
    """A kernel that gives a key's outcome, which is its result without the margin."""

    @kernel
    def outcome(key: int) -> int:
        margin = result(key)
        return ONGOING if margin == OPEN else DRAW + (margin > 0) - (margin < 0)

    return outcome
