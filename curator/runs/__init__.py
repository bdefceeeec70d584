"""Named agents, and the runs that the app starts on them."""
