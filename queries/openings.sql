-- title: Each distinct first move, and its result
-- note: Moves that mirror each other are one row: class_size counts them and moves lists them.
--   value and depth_plies are the first player's under perfect play, this move counted.
-- needs: openings
SELECT
    variant,
    min(move) AS move,
    count(*) AS class_size,
    string_agg(move, ' ' ORDER BY move) AS moves,
    value,
    depth AS depth_plies,
    score
FROM openings
GROUP BY variant, class, value, depth, score
ORDER BY
    variant,
    score DESC,
    list_position(['win', 'draw', 'loss'], value),
    if(value = 'win', depth, -depth),
    class;
