"""The parameters that many routes share."""

from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from starlette.convertors import StringConvertor, register_url_convertor

from ..facade import Tagtide
from .answers import Refusal


class _Name(StringConvertor):
    """A path's `{x:name}`. It may hold a slash, as Bluesky's #ac/dc does."""

    regex = ".+"


register_url_convertor("name", _Name())

_TIME = "such as 2019, 2020-03, 2020-03-08, an ISO time, or 7d (back from the newest post)"

Tag = Annotated[str, Path(description="A hashtag in any letter case, without `#`.", examples=["nba"])]
K = Annotated[int, Query(ge=1, le=1000, description="How many.")]
Since = Annotated[str | None, Query(description=f"Only posts from this time on, {_TIME}.")]
Until = Annotated[str | None, Query(description="Only posts up to this time; a named period is included.")]


async def _tide(request: Request) -> Tagtide:
    return request.app.state.tide


async def _period(since: Since = None, until: Until = None) -> dict[str, Any]:
    return {"since": since, "until": until}


async def _writable(request: Request) -> None:
    if request.app.state.intake is None:
        raise Refusal(403, "read_only", "this server was started with --read-only, and changes nothing")


Tide = Annotated[Tagtide, Depends(_tide)]
Period = Annotated[dict[str, Any], Depends(_period)]
WRITES = [Depends(_writable)]
