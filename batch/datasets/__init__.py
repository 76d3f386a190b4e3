"""The public benchmark sets: where they come from, and how they become gzip JSON Lines."""
