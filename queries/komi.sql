-- title: The fair komi after each opening
-- note: Komi is the points given to the second player. fair_komi makes the game a draw under
--   perfect play after this first move: it is the first player's margin. Moves that mirror each
--   other are one row, and best marks those that give the komi of the game itself.
-- needs: score openings
SELECT
    variant,
    min(move) AS move,
    string_agg(move, ' ' ORDER BY move) AS moves,
    score AS fair_komi,
    score = max(score) OVER (PARTITION BY variant) AS best
FROM openings
GROUP BY variant, class, score
ORDER BY variant, score DESC, class;
