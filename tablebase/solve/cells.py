"""Where the counting pass keeps each slice's cells. The estimate uses this too, so no numba."""

from collections import deque
from collections.abc import Mapping
from itertools import accumulate


class CellPlan:
    """A slice has a cell per row and possible ply. Slices never open at once share room."""

    def __init__(self, rows: Mapping[int, int], longest_step: int) -> None:
        """`rows` has the size of each stage, in order."""
        self.ply_range: dict[int, range] = {}
        in_reach: deque[int] = deque()
        for stage in rows:
            while in_reach and stage - in_reach[0] > longest_step:
                in_reach.popleft()
            # Both ends only ever rise with the stage, so the outermost parents bound the rest.
            self.ply_range[stage] = (
                range(self.ply_range[in_reach[0]].start + 1, self.ply_range[in_reach[-1]].stop + 1)
                if in_reach
                else range(1)
            )
            in_reach.append(stage)
        self.plies = max(plies.stop for plies in self.ply_range.values())

        rooms = [0] * (longest_step + 1)
        for stage, count in rows.items():
            room = stage % len(rooms)
            rooms[room] = max(rooms[room], count * len(self.ply_range[stage]))
        *starts, self.cells = accumulate(rooms, initial=0)
        self.first_cell = {stage: starts[stage % len(rooms)] for stage in rows}
