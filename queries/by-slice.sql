-- title: Wins, draws and losses in each slice
-- note: A slice is a stage of the game, or a material with the mover's first. Values are for the
--   side to move. wins, draws and losses count positions, mirror images apart; the columns that
--   end in _classes count them as one. The longest win and loss are in plies.
SELECT
    variant,
    slice,
    sum(weight)::BIGINT AS positions,
    sum(if(value = 'win', weight, 0))::BIGINT AS wins,
    sum(if(value = 'draw', weight, 0))::BIGINT AS draws,
    sum(if(value = 'loss', weight, 0))::BIGINT AS losses,
    count(*) AS classes,
    count(*) FILTER (value = 'win') AS win_classes,
    count(*) FILTER (value = 'draw') AS draw_classes,
    count(*) FILTER (value = 'loss') AS loss_classes,
    max(depth) FILTER (value = 'win') AS longest_win,
    max(depth) FILTER (value = 'loss') AS longest_loss
FROM positions
GROUP BY variant, slice
ORDER BY variant, slice;
