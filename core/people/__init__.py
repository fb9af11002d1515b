"""People's results: which columns of a table hold what, and the answers read from it."""
