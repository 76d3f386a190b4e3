"""The experiments: each turns a corpus and a method into figures."""
