-- title: The wins that go longest with no capture or pawn move
-- note: A row is a class of positions that the side to move wins, with the fifty-move rule or
--   without it. dtz is the plies to a capture, a pawn move or mate against the most stubborn
--   defence, and 100 more if that move leads to a cursed win.
-- param: limit=N is the most rows for each table; by default 10
-- needs: dtz board
SELECT variant, board, value50, dtz, (depth + 1) // 2 AS mate_in, weight AS positions
FROM positions
WHERE value = 'win'
QUALIFY
    row_number() OVER (PARTITION BY variant ORDER BY dtz DESC, board)
    <= coalesce(getvariable('limit'), 10)
ORDER BY variant, dtz DESC, board;
