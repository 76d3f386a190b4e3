"""Record and file formats."""
