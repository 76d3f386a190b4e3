"""The results of an evaluation, as JSON and as one page."""
