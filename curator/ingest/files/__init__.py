"""From bytes to JSON values and rows, a little at a time."""
