"""Questions about one hashtag."""

from typing import Annotated

from fastapi import Query

from ...model.concepts.results import HashtagConcepts
from ...state.neighbors import Neighbor
from ..queries import results
from .answers import new_router
from .parameters import K, Period, Tag, Tide

router = new_router("One hashtag")

Apart = Annotated[bool, Query(description="Only hashtags that mean the same but rarely appear with it.")]
Span = Annotated[str | None, Query(description="A period, such as 2019 or 2020-03..2020-06.")]


@router.get("/hashtags/{tag:name}/neighbors")
def neighbors(tide: Tide, tag: Tag, period: Period, k: K = 10, apart: Apart = False) -> list[Neighbor]:
    """The hashtags that now mean most nearly the same, best first."""
    return tide.neighbors(tag, k, apart=apart, **period)


@router.get("/hashtags/{tag:name}/neighbors/explained")
def explain_neighbors(
    tide: Tide, tag: Tag, period: Period, k: K = 10, apart: Apart = False
) -> list[results.ExplainedNeighbor]:
    """The neighbours with their reasons: shared words, and posts in common."""
    return tide.explain_neighbors(tag, k, apart=apart, **period)


@router.get("/hashtags/{tag:name}/words")
def related_words(tide: Tide, tag: Tag, period: Period, k: K = 10) -> list[results.RelatedWord]:
    """The words that mark out its posts."""
    return tide.related_words(tag, k, **period)


@router.get("/hashtags/{tag:name}/concepts")
def hashtag_concepts(tide: Tide, tag: Tag, k: K = 10) -> HashtagConcepts:
    """The concepts of its latest posts."""
    return tide.hashtag_concepts(tag, k)


@router.get("/hashtags/{tag:name}/posts")
def example_posts(tide: Tide, tag: Tag, period: Period, k: K = 10) -> list[results.FoundPost]:
    """Typical posts."""
    return tide.example_posts(tag, k, **period)


@router.get("/hashtags/{tag:name}/volume")
def hashtag_volume(tide: Tide, tag: Tag, period: Period, step: results.Step | None = None) -> results.Volume:
    """Its posts and reposts over time."""
    return tide.volume(tag, step, **period)


@router.get("/hashtags/{tag:name}/compare")
def compare(tide: Tide, tag: Tag, before: Span = None, after: Span = None, k: K = 10) -> results.Comparison:
    """Its words and neighbours in two periods; by default, in the two halves of its posts."""
    return tide.compare(tag, before, after, k)


@router.get("/hashtags/{tag:name}/variants")
def hashtag_variants(tide: Tide, tag: Tag, k: K = 20) -> list[results.Variants]:
    """Other spellings that look like the same hashtag."""
    return tide.variants(tag, k)


@router.get("/hashtags/{tag:name}")  # last, since it matches the paths above too
def overview(tide: Tide, tag: Tag, period: Period) -> results.Overview:
    """Its totals, its company and its signs of a campaign."""
    return tide.overview(tag, **period)
