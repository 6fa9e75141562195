-- title: The boards on which games end
-- note: A row is a class of finished boards, and positions is its size. all_classes and
--   all_positions total every final board of that result, shown or not. games counts the move
--   sequences that end on the class, and chance is that of random play. result is the winner; in
--   a game stored from the mover's side, it is the value for the side to move.
-- param: result=first|second|draw|win|loss keeps one result
-- param: limit=N is the most rows for each result, the likeliest first; by default 20
-- needs: board
WITH finished AS (
    SELECT variant, coalesce(winner, value) AS result, board, ply, weight, paths, probability
    FROM positions
    WHERE terminal AND coalesce(winner, value) = coalesce(getvariable('result'), winner, value)
),
totals AS (
    SELECT variant, result, count(*) AS all_classes, sum(weight)::BIGINT AS all_positions
    FROM finished
    GROUP BY ALL
),
shown AS (
    FROM finished
    QUALIFY
        row_number() OVER (PARTITION BY variant, result ORDER BY probability DESC, board)
        <= coalesce(getvariable('limit'), 20)
)
SELECT
    variant,
    result,
    board,
    ply,
    weight AS positions,
    paths AS games,
    probability AS chance,
    all_classes,
    all_positions
FROM shown
JOIN totals USING (variant, result)
ORDER BY variant, result, chance DESC, board;
