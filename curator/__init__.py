"""Imports, ranks and reviews conversations, and publishes datasets from them."""
