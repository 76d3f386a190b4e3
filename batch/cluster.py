"""The connection to a Dask cluster, whose workers run the same release of tagtide."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from ..model.errors import TagtideError
from .corpus import Corpus
from .runs import Map, Run

if TYPE_CHECKING:
    from distributed import Client

WAIT_SECONDS = 30
"""For the scheduler, and then for a first worker."""


@contextmanager
def connected(address: str) -> Iterator["Client"]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise TagtideError("--dask needs Dask: install tagtide with its [dask] extra") from None
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise TagtideError(
            f"no Dask scheduler answers at {address}: give the address that `dask scheduler` printed"
        ) from None
    with client:
        _check_workers(client, address)
        try:
            yield client
        except (CancelledError, KilledWorker, ConnectionError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            cause = next(iter(str(error).splitlines()), type(error).__name__)
            raise TagtideError(
                f"the Dask cluster at {address} failed ({cause}); what was finished is kept"
            ) from None


def _check_workers(client: "Client", address: str) -> None:
    """Another release might tokenise differently, and the counts would be silently mixed."""
    try:
        client.wait_for_workers(1, WAIT_SECONDS)
    except TimeoutError:
        raise TagtideError(
            f"the Dask cluster has no worker: start one with `dask worker {address}`"
        ) from None
    ours = version("tagtide")
    releases: Any = client.run(version, "tagtide", on_error="return")
    for worker, theirs in releases.items():
        if theirs != ours:
            raise TagtideError(f"the Dask worker {worker} lacks tagtide {ours}: install that release there")


@contextmanager
def spreading(address: str | None) -> Iterator[Map]:
    """What `evaluate` performs its runs with: a cluster, or with no address this process."""
    if not address:
        yield map
        return
    with connected(address) as client:
        yield partial(_spread, client)


def _spread(
    client: "Client", perform: Callable[..., Any], runs: Sequence[Run], corpora: Sequence[Corpus]
) -> Iterator[Any]:
    from distributed import as_completed

    distinct = {id(corpus): corpus for corpus in corpora}
    sent: Any = client.scatter(list(distinct.values()), broadcast=True, hash=False)
    remote = dict(zip(distinct, sent, strict=True))
    futures = [
        client.submit(perform, run, remote[id(corpus)], pure=False)
        for run, corpus in zip(runs, corpora, strict=True)
    ]
    for future in as_completed(futures, loop=client.loop):
        yield future.result()  # pyright: ignore[reportAttributeAccessIssue]
