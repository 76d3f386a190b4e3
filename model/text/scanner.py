"""Cuts text into hashtags, words and the things between them, by Unicode rules."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

import regex

MAX_TOKEN_LENGTH = 300
"""A longer run of letters is neither a word nor a hashtag."""


class Kind(IntEnum):
    WORD = 0
    STOP = 1
    """A function word. It is not counted, but it can be part of a phrase."""
    NUMBER = 2
    HASHTAG = 3
    MENTION = 4
    PAUSE = 5
    """A comma, bracket or the like: no phrase runs across it."""
    END = 6
    """The end of a sentence, a URL or an emoji."""


# Joiners and marks that some scripts need inside a word, as twitter-text lists them.
_JOINERS = (
    r"_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\u00b7"
)
_LETTER = r"[[\p{L}\p{M}]--[\ufe0e\ufe0f\u20e3]]"
_IN_TAG = rf"[{_LETTER}\p{{Nd}}{_JOINERS}]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_IN_WORD = rf"[[{_LETTER}\p{{Nd}}]--{_UNSPACED}]"
_IN_URL = r"[[!-~\p{Latin}\p{Cyrillic}\p{Greek}]]"

_TOKEN = regex.compile(
    rf"""
      (?P<url> (?i:https?://|www\.) {_IN_URL}*+
             | (?<![A-Za-z0-9.-]) (?:[A-Za-z0-9-]++\.){{1,8}}
               (?: [a-z]{{2,}}+/{_IN_URL}*+ | (?:com|org|net|gov|edu)\b (?:[?\#]{_IN_URL}*+)? ) )
    | (?P<mention> [@＠][A-Za-z0-9_]++ (?:[.@-][A-Za-z0-9_]++)*+ )
    | (?<![&{_IN_TAG}]) [\#＃] (?P<hashtag> [\p{{Nd}}{_JOINERS}]*+ {_LETTER} {_IN_TAG}*+ ) (?![\#＃]|://)
    | (?P<unspaced> [{_UNSPACED}&&[\p{{L}}\p{{M}}]]++ )
    | (?P<word> (?:[A-Za-z]\.){{2,12}}+ (?!{_IN_WORD})
              | \d++ (?:[.,:]\d++)++
              | {_IN_WORD}++ (?:['’&\u200c\u200d]{_IN_WORD}++)*+ (?:(?<=\b[CcF])(?:\+\+|\#)(?!\w))? )
    | (?P<end> [.!?…。！？|\p{{Extended_Pictographic}}]++ )
    | (?P<pause> [,;:()\[\]{{}}"“”—–/、，]++ )
    """,
    regex.VERBOSE | regex.VERSION1,
)
# Most chunks are one ASCII word, hashtag or mention and at most one mark, which is much quicker to match.
_SIMPLE = re.compile(r"([#@]?)([A-Za-z][A-Za-z0-9]{3,99})([.!?,;:)]?)").fullmatch
_MENTION = (Kind.MENTION, "")
_MARKS = dict.fromkeys(".!?", (Kind.END, "")) | dict.fromkeys(",;:)", (Kind.PAUSE, ""))
_CHARACTER = regex.compile(r"\X")


def scan(text: str) -> Iterable[tuple[Kind, str]]:
    """Each token with its spelling, a hashtag's without `#`. Stop words come out as words.

    Scripts that are written without spaces give overlapping pairs of characters as their words.
    """
    simple = _SIMPLE(text)
    if simple is None:
        return _scan(text)
    sign, letters, mark = simple.groups()
    token = _MENTION if sign == "@" else (Kind.HASHTAG if sign else Kind.WORD, letters)
    return (token, _MARKS[mark]) if mark else (token,)


def _scan(text: str) -> Iterator[tuple[Kind, str]]:
    for match in _TOKEN.finditer(text):
        group = match.lastgroup or "end"
        spelling = match[group]
        if group == "unspaced":
            characters = _CHARACTER.findall(spelling)
            for start in range(max(len(characters) - 1, 1)):
                yield Kind.WORD, "".join(characters[start : start + 2])[:MAX_TOKEN_LENGTH]
        elif group in ("url", "end") or len(spelling) > MAX_TOKEN_LENGTH:
            yield Kind.END, ""
        elif group == "word":
            yield (Kind.WORD if any(map(str.isalpha, spelling)) else Kind.NUMBER), spelling
        elif group == "hashtag":
            yield Kind.HASHTAG, spelling
        else:
            yield (Kind.MENTION if group == "mention" else Kind.PAUSE), ""


def extract_hashtags(text: str) -> list[str]:
    """The hashtags of a text as they were typed, in order.

    >>> extract_hashtags("#Jazz in C#, #1 at example.com/#top")
    ['Jazz']
    """
    return [spelling for kind, spelling in scan(text) if kind is Kind.HASHTAG]
