-- title: How many positions can stand after each ply
-- note: positions counts mirror images apart, and classes counts them as one. terminal is the
--   positions where the game is over, and paths the move sequences of this length. A position
--   that can arise at several plies is counted at each.
-- needs: plies
SELECT variant, ply, positions, classes, terminal, paths
FROM plies
ORDER BY variant, ply;
