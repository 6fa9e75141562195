"""One HTML file of boards and charts, which needs no network and runs no script."""
