-- title: Whether each game is fair, deep and decisive
-- note: Fair: winner and score hold under perfect play; opening_edge is the share of first moves
--   that win less the share that lose; and random_edge is first's chance less second's under
--   uniformly random play. Both are 0 in an even game. Deep: mean_plies is the length of a random
--   game; longest_win is the most plies that any win takes; and mean_moves and mistake_rate are the
--   legal moves at a turn of a random game, and the chance that its move gives away value.
--   Decisive: random_draws is the chance of a draw under random play, and drawn_positions is the
--   share of unfinished positions that are drawn. Where positions can repeat there is no random
--   game: its columns are NULL, and mean_moves and mistake_rate count each position once.
-- needs: board openings
-- optional: plies
WITH turns AS (
    SELECT *, coalesce(probability, weight) AS how_often FROM positions WHERE NOT terminal
),
by_position AS (
    SELECT
        variant,
        max(depth) FILTER (value = 'win') AS longest_win,
        round(fsum(how_often * moves) / fsum(how_often), 9) AS mean_moves,
        round(fsum(how_often * (1 - good_moves / moves)) / fsum(how_often), 9) AS mistake_rate,
        sum(if(value = 'draw', weight, 0)) / sum(weight) AS drawn_positions
    FROM turns
    GROUP BY variant
),
by_opening AS (
    SELECT variant, avg((value = 'win')::INT - (value = 'loss')::INT) AS opening_edge
    FROM openings
    GROUP BY variant
),
at_random AS (
    SELECT
        variant,
        sum(p_first - p_second ORDER BY ply) AS random_edge,
        sum(ply * (p_first + p_second + p_draw) ORDER BY ply) AS mean_plies,
        sum(p_draw ORDER BY ply) AS random_draws
    FROM plies
    GROUP BY variant
)
SELECT
    variant,
    winner,
    score,
    opening_edge,
    random_edge,
    mean_plies,
    longest_win,
    mean_moves,
    mistake_rate,
    random_draws,
    drawn_positions
FROM datasets
LEFT JOIN by_position USING (variant)
LEFT JOIN by_opening USING (variant)
LEFT JOIN at_random USING (variant)
ORDER BY variant;
