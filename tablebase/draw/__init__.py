"""Boards as SVG and as text, with the value of each move on them."""
