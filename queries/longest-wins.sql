-- title: The wins that take longest
-- note: A row is a class of positions that the side to move wins, and positions is its size.
--   depth_plies is the length of the win against the most stubborn defence.
-- param: limit=N is the most rows for each game; by default 10
-- needs: board
SELECT variant, board, to_move, depth AS depth_plies, best_move, weight AS positions
FROM positions
WHERE value = 'win' AND NOT terminal
QUALIFY
    row_number() OVER (PARTITION BY variant ORDER BY depth DESC, board)
    <= coalesce(getvariable('limit'), 10)
ORDER BY variant, depth DESC, board;
