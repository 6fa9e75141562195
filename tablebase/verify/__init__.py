"""The checkers: of a dataset's files, of a table's rows, and of a proof."""
