"""The explorer: a page for browsing datasets, and the JSON API beneath it."""
