-- title: How many games are won on a given move
-- note: A move is one player's turn: a ply. games counts the move sequences that end in a win
--   there, and share is of all games. chance holds under uniformly random play.
-- param: move=N is one move to count; by default, each move on which a game can be won
-- needs: plies
WITH moves AS (
    SELECT variant, ply::BIGINT AS move FROM plies WHERE getvariable('move') IS NULL AND terminal > 0
    UNION
    SELECT variant, getvariable('move')::BIGINT FROM plies WHERE getvariable('move') IS NOT NULL
),
totals AS (
    SELECT variant, sum(games) AS all_games FROM plies GROUP BY variant
),
won AS (
    SELECT
        moves.variant,
        move,
        all_games,
        if(ply IS NULL, 0, games_first) AS by_first,
        if(ply IS NULL, 0, games_second) AS by_second,
        coalesce(p_first + p_second, 0) AS chance
    FROM moves
    JOIN totals USING (variant)
    LEFT JOIN plies ON plies.variant = moves.variant AND ply = move
)
SELECT
    variant,
    move,
    by_first + by_second AS games,
    by_first AS games_first,
    by_second AS games_second,
    (by_first + by_second)::DOUBLE / all_games::DOUBLE AS share,
    chance
FROM won
WHERE getvariable('move') IS NOT NULL OR by_first + by_second > 0 OR chance > 0
ORDER BY variant, move;
