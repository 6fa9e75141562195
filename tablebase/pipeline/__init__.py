"""From a variant to a finished dataset: plan, solve, write, publish."""
