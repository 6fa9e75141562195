"""The comments and variations that PGN and PDN allow among moves."""

import re

_COMMENT = r"\{[^{}]*\}"


def main_line(text: str) -> str:
    """Without {comments} and (variations). A bracket that never closes stays, to be refused."""
    text = re.sub(_COMMENT, " ", text).strip()
    if re.fullmatch(r"\([^()]*\)", text):  # a whole list in brackets
        return text[1:-1]
    kept: list[str] = []
    openings: list[int] = []
    # The brackets of a promotion, as in e8(Q), are part of the move.
    for part in re.findall(r"\([QRBNqrbn]\)|[()]|[^()]+", text):
        if part == "(":
            openings.append(len(kept))
        if part == ")" and openings:
            kept[openings.pop() :] = [" "]
        else:
            kept.append(part)
    return "".join(kept)


def without_line_comments(text: str) -> str:
    """PGN's run from a semicolon to the end of the line.

    A semicolon that touches the move before it may only part two moves, so it stays, to be refused.
    """
    return re.sub(rf"{_COMMENT}|(?<!\S);.*|;\s*$", " ", text, flags=re.MULTILINE)
