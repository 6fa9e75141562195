-- title: Wins that the fifty-move rule turns into draws
-- note: A row is a class of positions in which the side to move can force mate, but not under the
--   rule, even with the clock at 0. Those that miss by the least come first. all_classes and
--   all_positions total every cursed win, shown or not.
-- param: limit=N is the most rows for each table; by default 10
-- needs: dtz board
SELECT
    variant,
    board,
    dtz,
    (depth + 1) // 2 AS mate_in,
    weight AS positions,
    count(*) OVER each_table AS all_classes,
    (sum(weight) OVER each_table)::BIGINT AS all_positions
FROM positions
WHERE value50 = 'cursed-win'
WINDOW each_table AS (PARTITION BY variant)
QUALIFY
    row_number() OVER (PARTITION BY variant ORDER BY dtz, depth, board)
    <= coalesce(getvariable('limit'), 10)
ORDER BY variant, dtz, depth, board;
