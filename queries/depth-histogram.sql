-- title: How far positions are from the end
-- note: value is for the side to move. depth_plies is the distance to the end when the winner
--   hurries and the loser stalls; a draw has none unless the game is over. positions counts mirror
--   images apart, and classes counts them as one.
SELECT variant, value, depth AS depth_plies, sum(weight)::BIGINT AS positions, count(*) AS classes
FROM positions
GROUP BY variant, value, depth
ORDER BY variant, list_position(['win', 'draw', 'loss'], value), depth;
