"""The concepts of a text, by co-ranking."""
