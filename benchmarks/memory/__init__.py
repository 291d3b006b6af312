"""Benchmarks of the memory tools. docs/memory.md has their figures."""
