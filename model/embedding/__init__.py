"""Hashtag2Vec embeddings."""
