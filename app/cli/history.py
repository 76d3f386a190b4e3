"""`trends` and `compare`."""

from typing import Annotated

import typer

from ...model.analytics.periods import Period
from ...model.errors import TagtideError
from ...state.neighbors import UnknownHashtag
from ..facade import Tagtide
from ..queries.results import Burst, Comparison, Movers, Trends
from .display import harmless, print_json, print_table
from .options import DEFAULT_STORE, Db, Json
from .query_options import Count, Since, Until, tags

_HASHTAGS_A_STORY = 8


def trends(
    at: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help="The window's end, a named day included. By default the newest post."
        ),
    ] = None,
    window: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="Such as 6h or 7d. By default what fits the stream's rate."),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="The time before the window that shows what is usual."),
    ] = None,
    k: Count = 10,
    since: Since = None,
    until: Until = None,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Show the hashtags and concepts that are bursting, grouped into stories."""
    with Tagtide(db, create=False) as tide:
        found = tide.trends(k, at=at, window=window, baseline=baseline, since=since, until=until)
    (print_json if json else _show_trends)(found)


def compare(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="[TAG] BEFORE AFTER", help="Periods such as 2019, 2020-03 or 2020-03..2020-06."
        ),
    ],
    k: Annotated[
        int | None, typer.Option("-k", help="How many: by default 10 with TAG, and 30 without.")
    ] = None,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Show what TAG meant in each of two periods or, without TAG, the hashtags whose meaning moved most.

    With TAG alone, the periods are the earlier and the later half of its posts.
    """
    if len(names) > 3:
        raise TagtideError(
            "give at most one hashtag, and then two periods: tagtide compare covid19 2020 2021"
        )
    if len(names) == 2 and not _is_meant_as_period(names[0]):
        raise TagtideError(
            "give a hashtag two periods or none, as in `tagtide compare TAG 2019 2021`."
            f" Two words alone are two periods, and {names[0][:40]!r} is not one:"
            " write 2019, 2020-03 or 2020-03..2020-06"
        )
    with Tagtide(db, create=False) as tide:
        if len(names) == 2:
            (print_json if json else _show_movers)(tide.movers(names[0], names[1], 30 if k is None else k))
        else:
            before, after = names[1:] or (None, None)
            try:
                found = tide.compare(names[0], before, after, 10 if k is None else k)
            except UnknownHashtag:
                if len(names) == 1 and _is_meant_as_period(names[0]):
                    raise TagtideError(
                        f"{names[0][:40]} is one period: give two, as in `tagtide compare 2019 2021`"
                    ) from None
                raise
            (print_json if json else _show_comparison)(found)


def _is_meant_as_period(word: str) -> bool:
    try:
        Period.named(word, newest=0)
    except TagtideError:
        return ".." in word
    return True


def _show_trends(found: Trends) -> None:
    print(f"{found.since:%Y-%m-%d %H:%M} to {found.until:%Y-%m-%d %H:%M} UTC: {found.posts:,} posts")
    if not found.baseline_posts:
        print("There are no posts in the time before it, to show what is usual: try a shorter --window.")
        return
    print(f"Baseline from {found.baseline_since:%Y-%m-%d %H:%M}: {found.baseline_posts:,} posts")
    if found.volume_jump:
        print(
            f"The collection's own volume is {found.volume_ratio:.2g} times its usual: it may have changed."
        )
    for number, story in enumerate(found.stories, 1):
        print(f"\n{number}. {harmless(', '.join(story.words))}" + " (yearly)" * story.yearly)
        _show_bursts("hashtag", story.hashtags[:_HASHTAGS_A_STORY], "#")
        if more := story.hashtags[_HASHTAGS_A_STORY:]:
            print(harmless(f"and {tags(burst.name for burst in more)}"))
        if story.concepts:
            print(harmless(f"concepts: {', '.join(burst.name for burst in story.concepts)}"))
    if not found.stories:
        print("\nNo hashtag is bursting.")
    if found.concepts:
        print()
        _show_bursts("concept", found.concepts, "")


def _show_bursts(kind: str, bursts: list[Burst], sign: str) -> None:
    rows = [(sign + b.name, b.posts, round(b.expected), b.score, "yearly" * b.yearly) for b in bursts]
    print_table([kind, "posts", "expected", "score", ""], rows)


def _show_comparison(found: Comparison) -> None:
    for meaning in (found.before, found.after):
        print(harmless(f"#{found.hashtag} in {meaning.period or 'no later hour'}: {meaning.posts:,} posts"))
        print(harmless(f"  words      {', '.join(meaning.words)}"))
        print(harmless(f"  neighbours {tags(one.hashtag for one in meaning.neighbors)}"))
    if (change := found.change) is None:
        print("\nThere are too few distinct posts in one of the periods to measure a change.")
        return
    verdict = "Its meaning moved" if change.moved else "No clear move beyond what shuffled dates give"
    print(f"\n{verdict}: change {change.change:.2f}, z {change.z:.1f}")
    if change.moved:
        print(harmless(f"  lost       {', '.join(change.words_lost)}"))
        print(harmless(f"  gained     {', '.join(change.words_gained)}"))


def _show_movers(found: Movers) -> None:
    print(f"{found.found:,} of the {found.tested:,} hashtags with enough posts in both periods moved.")
    if found.moved:
        rows = [
            (f"#{c.hashtag}", c.change, c.z, c.posts_before, c.posts_after, ", ".join(c.words_lost[:3]),
             ", ".join(c.words_gained[:3]))
            for c in found.moved
        ]  # fmt: skip
        print_table(["hashtag", "change", "z", found.before, found.after, "words lost", "words gained"], rows)
    if found.new:
        print(f"\nNew in {found.after}:")
        print_table(["hashtag", "posts"], [(f"#{one.hashtag}", one.posts) for one in found.new])
