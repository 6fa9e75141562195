-- title: How much symmetry shrinks the table
-- note: factor is positions per class, and saved the share of rows that are not stored.
--   largest_class is the most positions that one row stands for. symmetric_classes have fewer,
--   because they are mirror images of themselves.
WITH sizes AS (
    SELECT variant, weight, count(*) AS classes FROM positions GROUP BY ALL
),
totals AS (
    SELECT
        variant,
        sum(weight * classes)::BIGINT AS positions,
        sum(classes)::BIGINT AS classes,
        max(weight) AS largest_class,
        arg_max(classes, weight) AS largest_classes
    FROM sizes
    GROUP BY variant
)
SELECT
    variant,
    positions,
    classes,
    positions / classes AS factor,
    1 - classes / positions AS saved,
    largest_class,
    classes - largest_classes AS symmetric_classes
FROM totals
ORDER BY variant;
