"""Finds the conversations that are worth a reviewer's time, and says why."""
