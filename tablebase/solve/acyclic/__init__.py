"""The solver for games where no position repeats: enumeration, then backward induction."""
