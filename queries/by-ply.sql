-- title: Wins, draws and losses at each ply
-- note: A position counts once, at the fewest plies that reach it, with mirror images apart. wins,
--   draws and losses are for the side to move. first_wins and second_wins split the same positions
--   by who wins them, and are NULL in a game stored from the mover's side.
-- needs: ply openings
SELECT
    variant,
    ply,
    sum(weight)::BIGINT AS positions,
    sum(if(value = 'win', weight, 0))::BIGINT AS wins,
    sum(if(value = 'draw', weight, 0))::BIGINT AS draws,
    sum(if(value = 'loss', weight, 0))::BIGINT AS losses,
    sum((winner = 'first')::INT * weight)::BIGINT AS first_wins,
    sum((winner = 'second')::INT * weight)::BIGINT AS second_wins
FROM positions
GROUP BY variant, ply
ORDER BY variant, ply;
