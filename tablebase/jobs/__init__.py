"""What the commands compute. The command line prints it, and the Python interface returns it."""
