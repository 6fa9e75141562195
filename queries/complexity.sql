-- title: The size of the state space and of the game tree
-- note: positions is the state space: reachable boards, mirror images apart. games is the leaves
--   of the game tree, and tree_nodes all its nodes. mean_plies is the mean length of those games,
--   each counted once, and random_plies the mean under uniformly random play.
-- optional: plies
WITH tree AS (
    SELECT
        variant,
        sum(games) AS games,
        sum(paths) AS tree_nodes,
        max(ply) AS longest_plies,
        sum(ply * games::DOUBLE ORDER BY ply) / sum(games)::DOUBLE AS mean_plies,
        sum(ply * (p_first + p_second + p_draw) ORDER BY ply) AS random_plies
    FROM plies
    GROUP BY variant
)
SELECT
    variant,
    positions,
    classes,
    log10(positions) AS log10_positions,
    games,
    log10(games::DOUBLE) AS log10_games,
    tree_nodes,
    longest_plies,
    mean_plies,
    random_plies
FROM datasets
LEFT JOIN tree USING (variant)
ORDER BY variant;
