"""Weak solutions: the search, the strategy that it finds, and the separate check of one."""
