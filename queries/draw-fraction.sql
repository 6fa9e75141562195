-- title: How common draws are, in three senses
-- note: of_positions is the share of positions that are drawn under perfect play. of_games is the
--   share of all move sequences that end in a draw. under_random_play is the chance of a draw
--   when both sides move uniformly at random.
-- optional: plies
WITH drawn AS (
    SELECT variant, sum(if(value = 'draw', weight, 0))::DOUBLE / sum(weight)::DOUBLE AS of_positions
    FROM positions
    GROUP BY variant
),
played AS (
    SELECT
        variant,
        sum(games_drawn)::DOUBLE / sum(games)::DOUBLE AS of_games,
        sum(p_draw ORDER BY ply) AS under_random_play
    FROM plies
    GROUP BY variant
)
SELECT variant, of_positions, of_games, under_random_play
FROM drawn
LEFT JOIN played USING (variant)
ORDER BY variant;
