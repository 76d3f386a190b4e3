"""One name for all the ways in which a hashtag or a word is typed."""

import unicodedata


def fold(spelling: str) -> str:
    """Ignore letter case, width and composition.

    >>> fold("ｊａｚｚ") == fold("JAZZ") == "jazz"
    True
    """
    if spelling.isascii():
        return spelling.lower()
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", spelling).casefold())
    # Turkish İ folds to an i with a second dot. A few ligatures expand to several words.
    return folded.replace("i\u0307", "i").replace("’", "'").replace("\ufe0f", "").replace(" ", "_")


def hashtag_name(typed: str) -> str:
    """The stored name of a hashtag that a user typed, with or without `#`."""
    return fold(typed.strip().lstrip("#＃"))
