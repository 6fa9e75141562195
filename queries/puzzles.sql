-- title: Wins with only one solution
-- note: A row is a class of positions where the side to move has a choice, and exactly one move
--   wins. depth_plies counts both players' moves, so a win in 3 plies is "a win in two". The
--   deepest come first, and of those the ones with most moves to choose from.
-- param: plies=N keeps the wins of exactly this depth
-- param: limit=N is the most rows for each game; by default 10
-- needs: board
SELECT variant, board, to_move, depth AS depth_plies, best_move AS solution, moves
FROM positions
WHERE value = 'win' AND good_moves = 1 AND moves > 1 AND depth = coalesce(getvariable('plies'), depth)
QUALIFY
    row_number() OVER (PARTITION BY variant ORDER BY depth DESC, moves DESC, board)
    <= coalesce(getvariable('limit'), 10)
ORDER BY variant, depth DESC, moves DESC, board;
