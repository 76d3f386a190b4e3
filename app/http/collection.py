"""Questions about the whole collection."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Path, Query, Request

from ...state.neighbors import Neighbor
from ...state.status import Status
from ...stream.health import readiness
from ..embeddings import Topic
from ..queries import results
from ..queries.arguments import separated
from .answers import new_router
from .parameters import K, Period, Tide

router = new_router("The collection")

Text = Annotated[str, Query(description="Free text.", examples=["health care"])]
Concept = Annotated[str, Path(description="A concept's name.", examples=["disease"])]
Span = Annotated[str, Query(description="A period, such as 2019 or 2020-03..2020-06.")]
Duration = Annotated[str | None, Query(description="A length of time, such as 6h or 7d.")]


@dataclass(frozen=True, slots=True)
class DaemonState:
    source: str
    ready: bool
    reason: str
    lag: int | None
    refresh_failures: int


@router.get("/daemon")
def daemon_state(tide: Tide, request: Request) -> DaemonState | None:
    """How the daemon of this process is doing; null if it runs none."""
    if (daemon := request.app.state.daemon) is None:
        return None
    health, failures = readiness(tide.store, daemon), daemon.schedule.refreshes.failures
    return DaemonState(daemon.source.name, health.ok, health.reason, daemon.progress.lag, failures)


@router.get("/status")
def status(tide: Tide) -> Status:
    """What the store holds, and how current its model is."""
    return tide.status()


@router.get("/hashtags")
def complete(tide: Tide, prefix: str = "", k: K = 10) -> list[results.HashtagCount]:
    """The commonest hashtags that begin with `prefix`."""
    return tide.complete(prefix, k)


@router.get("/neighbors")
def neighbors_of(
    tide: Tide, tag: Annotated[list[str], Query(description="A hashtag; repeat it for more.")], k: K = 10
) -> dict[str, list[Neighbor]]:
    """The neighbours of several hashtags."""
    return tide.neighbors_of(tag, k)


@router.get("/search/hashtags")
def search_hashtags(tide: Tide, q: Text, period: Period, k: K = 10) -> list[results.HashtagMatch]:
    """Hashtags about a text."""
    return tide.search_hashtags(q, k, **period)


@router.get("/search/posts")
def search_posts(tide: Tide, q: Text, period: Period, k: K = 10) -> list[results.FoundPost]:
    """Posts about a text."""
    return tide.search_posts(q, k, **period)


@router.get("/concepts/{concept:name}/hashtags")
def hashtags_by_concept(
    tide: Tide, concept: Concept, period: Period, k: K = 10
) -> list[results.HashtagMatch]:
    """Hashtags whose posts have a concept."""
    return tide.hashtags_by_concept(concept, k, **period)


@router.get("/concepts/{concept:name}/posts")
def posts_by_concept(tide: Tide, concept: Concept, period: Period, k: K = 10) -> list[results.FoundPost]:
    """Posts that have a concept."""
    return tide.posts_by_concept(concept, k, **period)


@router.get("/words/{word}/sppmi")
def sppmi(
    tide: Tide, word: str, period: Period, k: K = 10, min_count: Annotated[int, Query(ge=1)] = 1
) -> list[results.WordPair]:
    """The words that stand near a word more often than chance."""
    return tide.sppmi(word, k, min_count=min_count, **period)


@router.get("/volume")
def volume(tide: Tide, period: Period, step: results.Step | None = None) -> results.Volume:
    """All posts and reposts over time."""
    return tide.volume(None, step, **period)


@router.get("/trends")
def trends(
    tide: Tide,
    period: Period,
    k: K = 10,
    at: Annotated[str | None, Query(description="The window's end; by default the newest post.")] = None,
    window: Duration = None,
    baseline: Duration = None,
) -> results.Trends:
    """Hashtags and concepts that burst against their usual share, grouped into stories."""
    return tide.trends(k, at=at, window=window, baseline=baseline, **period)


@router.get("/compare")
def movers(tide: Tide, before: Span, after: Span, k: K = 30) -> results.Movers:
    """The hashtags whose meaning moved most between two periods, and the new ones."""
    return tide.movers(before, after, k)


@router.get("/expand")
def expand(
    tide: Tide,
    seed: Annotated[list[str], Query(description="A hashtag to start from; repeat it, or use commas.")],
    period: Period,
    unwanted: Annotated[
        list[str] | None, Query(alias="not", description="A hashtag to keep away from.")
    ] = None,
    k: K = 20,
) -> results.Expansion:
    """A tracking list from seed hashtags."""
    return tide.expand(separated(seed), k, unwanted=separated(unwanted or ()), **period)


@router.get("/variants")
def variants(tide: Tide, k: K = 20) -> list[results.Variants]:
    """Groups of spellings that look like one hashtag."""
    return tide.variants(None, k)


@router.get("/topics")
def topics(
    tide: Tide, count: K = 20, top: K = 10, by: Literal["cluster", "dimension"] = "cluster"
) -> list[Topic]:
    """Groups of hashtags, with their top words."""
    return tide.topics(count, top, by)


@router.get("/map")
def hashtag_map(
    tide: Tide, k: Annotated[int, Query(ge=1, description="How many.")] = 2000
) -> results.HashtagMap:
    """The commonest hashtags on a plane, where neighbours lie close together."""
    return tide.hashtag_map(k)
