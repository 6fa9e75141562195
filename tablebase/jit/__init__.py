"""The bridge to numba. No other package imports its internals, or llvmlite."""
