-- title: How large the margins are
-- note: score is the margin for the side to move under perfect play; in a table that leaves out
--   captured seeds, it is what is still to be gained. positions counts mirror images apart, classes
--   counts them as one, and share is of all positions.
-- needs: score
SELECT
    variant,
    score,
    sum(weight)::BIGINT AS positions,
    count(*) AS classes,
    sum(weight)::DOUBLE / (sum(sum(weight)) OVER (PARTITION BY variant))::DOUBLE AS share
FROM positions
GROUP BY variant, score
ORDER BY variant, score DESC;
