"""One SQL file per question of `tablebase ask`."""
