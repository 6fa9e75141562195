import tablebase


class TakeAway(tablebase.Rules):
    """Take one or two of seven counters. Whoever takes the last wins."""

    start = 7

    def moves(self, state):
        return {str(taken): state - taken for taken in (1, 2) if taken <= state}

    def result(self, state):
        return None if state else "loss"

    def text(self, state):
        return str(state)
