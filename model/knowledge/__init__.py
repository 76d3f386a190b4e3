"""The knowledge base: which concepts a term can stand for, and what is known about English words."""
