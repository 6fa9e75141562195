-- title: How many moves there are to choose from
-- note: Over the positions where play goes on, mirror images apart, each at the fewest plies that
--   reach it. mean_good_moves counts the moves that keep the value. The row with no ply is the
--   whole game.
-- needs: moves
WITH counted AS (
    SELECT
        variant,
        ply,
        sum(weight)::BIGINT AS positions,
        min(moves) AS fewest_moves,
        sum(moves * weight)::DOUBLE / sum(weight)::DOUBLE AS mean_moves,
        max(moves) AS most_moves,
        sum(good_moves * weight)::DOUBLE / sum(weight)::DOUBLE AS mean_good_moves
    FROM positions
    WHERE NOT terminal
    GROUP BY GROUPING SETS ((variant, ply), (variant))
    HAVING ply IS NOT NULL OR grouping(ply) = 1
)
FROM counted
ORDER BY variant, ply NULLS LAST;
