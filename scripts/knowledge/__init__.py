"""Derives the built-in knowledge base: `python -m scripts.knowledge --help`."""
