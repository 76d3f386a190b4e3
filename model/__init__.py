"""Posts, text, counts, embeddings and concepts. Arrays in and out: no SQL, network or clock."""
