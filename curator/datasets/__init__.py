"""Drafts, and the numbered versions that are published from them."""
