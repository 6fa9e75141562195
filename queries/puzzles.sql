-- title: Wins with only one solution
-- note: A row is a class of positions where the side to move has a choice, and one solution.
--   By default no other move wins at all. With unique=quickest no other wins so soon, and with
--   unique=line that holds at every turn, against each of the most stubborn defences.
--   depth_plies counts both players' moves, so a win in 3 plies is "a win in two". The deepest
--   come first, and of those the ones with most moves to choose from. `ask` adds line, the whole
--   solution.
-- param: plies=N keeps the wins of exactly this depth
-- param: unique=win|quickest|line is the sense in which the solution is the only one; by default win
-- param: limit=N is the most rows for each game; by default 10
-- needs: board
-- adds: solutions
SELECT variant, board, to_move, depth AS depth_plies, best_move AS solution, moves
FROM positions
WHERE value = 'win' AND good_moves = 1 AND moves > 1 AND depth = coalesce(getvariable('plies'), depth)
    AND if(coalesce(getvariable('unique'), 'win') = 'win', true, error('this sense of unique needs the rules, and so the question as it stands: discard your edits, or use `tablebase ask`'))
QUALIFY
    row_number() OVER (PARTITION BY variant ORDER BY depth DESC, moves DESC, board)
    <= coalesce(getvariable('limit'), 10)
ORDER BY variant, depth DESC, moves DESC, board;
