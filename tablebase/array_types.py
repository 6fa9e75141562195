"""Names for NumPy arrays, by what they hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""Where the element type varies."""

Keys = NDArray[np.int64]
"""In a game too wide for a table, the elements are opaque bytes."""
PackedValues = NDArray[np.int16]
"""See `solve/packing.py`."""
Outcomes = NDArray[np.int8]
MoveNumbers = NDArray[np.int16]
Ends = NDArray[np.int32]
"""For each position, where its moves end in the arrays that have an entry for each move."""
Integers = NDArray[np.int64]
Probabilities = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
