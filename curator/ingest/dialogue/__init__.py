"""From the many spellings of a message to ours."""
