"""Joins what an import reads to what the store holds."""
