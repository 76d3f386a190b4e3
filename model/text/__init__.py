"""From a post's text to its words and hashtags."""
