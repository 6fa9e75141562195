-- title: What moving first is worth, in four senses
-- note: Each row splits one thing into wins for first, wins for second and draws: the result of
--   perfect play; the first moves, by their result under perfect play; all move sequences; and
--   uniformly random play. advantage is first's share less second's.
-- needs: openings
-- optional: plies
WITH measures AS (
    SELECT
        variant,
        1 AS place,
        'perfect play' AS measure,
        (winner = 'first')::DOUBLE AS first,
        (winner = 'second')::DOUBLE AS second,
        (winner = 'draw')::DOUBLE AS draw
    FROM datasets
    UNION ALL
    SELECT
        variant,
        2,
        'share of openings',
        avg((value = 'win')::INT),
        avg((value = 'loss')::INT),
        avg((value = 'draw')::INT)
    FROM openings
    GROUP BY variant
    UNION ALL
    SELECT
        variant,
        3,
        'share of games',
        sum(games_first)::DOUBLE / sum(games)::DOUBLE,
        sum(games_second)::DOUBLE / sum(games)::DOUBLE,
        sum(games_drawn)::DOUBLE / sum(games)::DOUBLE
    FROM plies
    GROUP BY variant
    UNION ALL
    SELECT
        variant,
        4,
        'random play',
        sum(p_first ORDER BY ply),
        sum(p_second ORDER BY ply),
        sum(p_draw ORDER BY ply)
    FROM plies
    GROUP BY variant
)
SELECT variant, measure, first, second, draw, first - second AS advantage
FROM measures
ORDER BY variant, place;
