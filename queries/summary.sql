-- title: The result and the size of each game
-- note: winner and depth_plies hold under perfect play. positions counts mirror images apart,
--   classes counts them as one, and games counts move sequences from the start to the end.
--   wins, draws and losses are positions, by their value for the side to move.
-- optional: plies
WITH by_value AS (
    SELECT
        variant,
        sum(if(value = 'win', weight, 0))::BIGINT AS wins,
        sum(if(value = 'draw', weight, 0))::BIGINT AS draws,
        sum(if(value = 'loss', weight, 0))::BIGINT AS losses
    FROM positions
    GROUP BY variant
),
played AS (
    SELECT variant, sum(games) AS games FROM plies GROUP BY variant
)
SELECT variant, winner, depth AS depth_plies, positions, classes, games, wins, draws, losses
FROM datasets
JOIN by_value USING (variant)
LEFT JOIN played USING (variant)
ORDER BY variant;
