"""The arithmetic behind the queries: bursts, stories, change of meaning, tracking lists and maps."""
