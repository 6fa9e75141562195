-- title: Positions that are not lost, but where most moves lose
-- note: A row is a class of drawn positions; in a game that has no drawn position, of won ones.
--   In both, every move that does not keep the value loses; in a game with scores, a move that
--   gives up points counts as losing too. The worst odds come first, and of those the positions
--   that arise earliest. `ask` adds losing, the moves that lose, and refutations, the opponent's
--   best reply to each. Any extra turns come before it, with commas, and a dash is a finished game.
-- param: limit=N is the most rows for each game; by default 10
-- needs: board
-- adds: refutations
WITH at_stake AS (
    SELECT variant, if(bool_or(value = 'draw'), 'draw', 'win') AS value
    FROM positions
    GROUP BY variant
)
SELECT
    variant,
    board,
    to_move,
    value,
    moves,
    moves - good_moves AS losing_moves,
    (moves - good_moves) / moves AS losing_share,
    best_move
FROM positions
JOIN at_stake USING (variant, value)
WHERE moves > 2 * good_moves
QUALIFY
    row_number() OVER (PARTITION BY variant ORDER BY losing_share DESC, ply, board)
    <= coalesce(getvariable('limit'), 10)
ORDER BY variant, losing_share DESC, ply, board;
