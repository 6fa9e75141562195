"""SQL over datasets: views, named questions, and the sandbox for a stranger's query."""
