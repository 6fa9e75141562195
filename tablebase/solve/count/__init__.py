"""Counting paths from the start, and the chances of random play."""
