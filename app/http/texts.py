"""Questions about a text that is not stored: one in the URL, or many in the body."""

from typing import Annotated

from fastapi import Body, Depends, Query
from pydantic import FailFast

from ...model.concepts.results import Conceptualization, TermEntry
from ...stream.formats.limits import MAX_TEXT_LENGTH
from ...stream.formats.values import storable
from ..embeddings import Suggestion
from .answers import Refusal, new_router
from .parameters import K, Tide

MAX_TEXTS = 10_000

router = new_router("Texts")


def _texts(texts: Annotated[list[str], Body(embed=True), FailFast()]) -> list[str]:
    if len(texts) > MAX_TEXTS:
        raise Refusal(413, "too_large", f"a request holds at most {MAX_TEXTS:,} texts: send them in parts")
    if any(len(text) > MAX_TEXT_LENGTH for text in texts):
        raise Refusal(413, "too_large", f"a text is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    return storable(texts)


Text = Annotated[str, Query(examples=["An apple pie with cinnamon"])]
Texts = Annotated[list[str], Depends(_texts)]


@router.get("/concepts")
def concepts(tide: Tide, text: Text) -> Conceptualization:
    """A text's concepts and terms, with each term's sense in it."""
    return tide.concepts(text)


@router.post("/concepts")
def concepts_many(tide: Tide, texts: Texts) -> list[Conceptualization]:
    """The concepts and terms of each of many texts."""
    return tide.concepts_many(texts)


@router.get("/suggest")
def suggest(tide: Tide, text: Text, k: K = 10) -> list[Suggestion]:
    """The likeliest hashtags for a text."""
    return tide.suggest(text, k)


@router.post("/suggest")
def suggest_many(
    tide: Tide, texts: Texts, k: Annotated[int, Query(ge=1, le=100, description="How many for each.")] = 10
) -> list[list[Suggestion]]:
    """The likeliest hashtags for each of many texts."""
    return tide.suggest_many(texts, k)


@router.get("/terms/{term:name}")
def term(tide: Tide, term: str) -> TermEntry:
    """A term's senses in the knowledge base, or those inferred from the stream."""
    return tide.term(term)
