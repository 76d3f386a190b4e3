"""What users are told about a text, a hashtag or a term. `inferred` is left out of JSON when it is false."""

from msgspec import Struct


class Concept(Struct, frozen=True, omit_defaults=True):
    concept: str
    score: float
    inferred: bool = False
    """Whether it comes only from a word's neighbours in the stream, and not from the knowledge base."""


class Term(Struct, frozen=True, omit_defaults=True):
    term: str
    score: float
    concept: str
    """Its sense in this text."""
    inferred: bool = False


class Conceptualization(Struct, frozen=True):
    """Both lists are best first."""

    concepts: list[Concept]
    terms: list[Term]


class HashtagConcepts(Struct, frozen=True):
    hashtag: str
    posts: int
    """The different posts that the scores are the mean of."""
    concepts: list[Concept]


class Sense(Struct, frozen=True, omit_defaults=True):
    concepts: list[str]
    """Narrowest first."""
    share: float
    inferred: bool = False


class TermEntry(Struct, frozen=True):
    term: str
    senses: list[Sense]
    knowledge_version: str


class Imported(Struct, frozen=True):
    facts: int
    passed_over: int
    malformed: int
    first_fault: str
    example: tuple[str, str]
    """The first fact as it was read: a term and its concept."""
    terms: int
    """In the whole base that is now in force."""
    knowledge_version: str
