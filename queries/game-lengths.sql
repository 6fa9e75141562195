-- title: How long games last, and who wins them
-- note: A game is a move sequence from the start to the end, and ply is its length. share is of
--   all games, each counted once. chance holds under uniformly random play, where short games are
--   likelier.
-- needs: plies
WITH endings AS (
    SELECT
        variant,
        ply,
        unnest(['first', 'second', 'draw']) AS winner,
        unnest([games_first, games_second, games_drawn]) AS games,
        unnest([p_first, p_second, p_draw]) AS chance
    FROM plies
)
SELECT
    variant,
    ply,
    winner,
    games,
    games::DOUBLE / (sum(games) OVER (PARTITION BY variant))::DOUBLE AS share,
    chance
FROM endings
WHERE games > 0 OR chance > 0
ORDER BY variant, ply, list_position(['first', 'second', 'draw'], winner);
