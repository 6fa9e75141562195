"""Data in from users' files, and out to their tools."""
