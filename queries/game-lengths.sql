-- title: How long games last, and who wins them
-- note: A game is a move sequence from the start to the end, and ply is its length. share is of
--   all games, each counted once. p_first, p_second and p_draw are chances under uniformly random
--   play, where short games are likelier.
SELECT
    variant,
    ply,
    games,
    games_first,
    games_second,
    games_drawn,
    games::DOUBLE / (sum(games) OVER (PARTITION BY variant))::DOUBLE AS share,
    p_first,
    p_second,
    p_draw
FROM plies
WHERE terminal > 0
ORDER BY variant, ply;
