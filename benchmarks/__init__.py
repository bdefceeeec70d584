"""Benchmarks. docs/benchmarks.md says how to run them, and holds the current figures."""
