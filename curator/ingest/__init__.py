"""Reads logs into conversations, and stores them."""
