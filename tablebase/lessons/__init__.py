"""The answers to named questions that need the rules as well as SQL: traps and puzzles."""
