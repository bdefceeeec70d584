"""Turns conversations into cases."""
