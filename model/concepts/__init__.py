"""From a text to its terms, their senses and its concepts, by co-ranking."""
