-- title: Positions where the side to move would rather pass
-- note: A row is a class of unfinished boards on which neither side wants to move. Each is shown
--   and counted once, with a side that loses by moving. value is what the side to move gets, and
--   if_passed what they would get if the other side had to move. kind is full where a win becomes
--   a loss, and half where one of the two is a draw. all_classes and all_positions total every
--   zugzwang of that kind, shown or not.
-- param: kind=full|half keeps one kind
-- param: limit=N is the most rows for each kind, the deepest first; by default 10
-- needs: pass_value
WITH both_sides AS (
    SELECT variant, key, pass_key, slice, board, value, depth, pass_value, weight
    FROM positions
    WHERE NOT terminal AND pass_key IS NOT NULL
),
found AS (
    SELECT
        variant,
        if(value = pass_value, 'full', 'half') AS kind,
        slice,
        board,
        value,
        depth AS depth_plies,
        if(pass_value = 'loss', 'win', 'draw') AS if_passed,
        weight
    FROM both_sides
    QUALIFY
        row_number() OVER (PARTITION BY variant, least(key, pass_key) ORDER BY value = 'draw', key)
        = 1
),
totals AS (
    SELECT variant, kind, count(*) AS all_classes, sum(weight)::BIGINT AS all_positions
    FROM found
    GROUP BY ALL
),
shown AS (
    FROM found
    WHERE kind = coalesce(getvariable('kind'), kind)
    QUALIFY
        row_number() OVER (PARTITION BY variant, kind ORDER BY depth_plies DESC, board)
        <= coalesce(getvariable('limit'), 10)
)
SELECT * RENAME (weight AS positions)
FROM shown
JOIN totals USING (variant, kind)
ORDER BY variant, kind, depth_plies DESC, board;
