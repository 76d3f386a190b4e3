"""The knowledge base of isA facts."""
