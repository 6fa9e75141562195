"""A grid is a tuple of strings, top row first, so it reads just as it is written."""

from string import ascii_lowercase

PLAYER = {"X": "first", "O": "second"}
OTHER = {"X": "O", "O": "X"}


def filled(width, height, mark):
    return (mark * width,) * height


def cells(board, mark):
    """The (x, y) of every cell that holds `mark`, with (0, 0) at the top left."""
    return [(x, y) for y, row in enumerate(board) for x, held in enumerate(row) if held == mark]


def put(board, x, y, mark):
    rows = list(board)
    rows[y] = rows[y][:x] + mark + rows[y][x + 1 :]
    return tuple(rows)


def text(board):
    return "/".join(board)


def cell_name(x, row_number):
    """The caller numbers the row, because games differ on which end is row 1."""
    return f"{ascii_lowercase[x]}{row_number}"


def mirror(board):
    """Left for right."""
    return tuple(row[::-1] for row in board)


def flip(board):
    """Top for bottom."""
    return board[::-1]


def transpose(board):
    """In the diagonal through the top left corner."""
    return tuple("".join(column) for column in zip(*board, strict=True))


def has_line(board, mark, k):
    """Whether `mark` has k or more in a row."""
    own = set(cells(board, mark))
    for x, y in own:
        for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)]:
            length = 1
            while (x + length * dx, y + length * dy) in own:
                length += 1
            if length >= k:
                return True
    return False
