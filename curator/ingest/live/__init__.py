"""What an agent sends to the app as it runs: conversations, feedback and traces."""
