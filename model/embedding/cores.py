"""Using a second core without giving up reproducibility."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

THREADS = 2


def side_by_side(jobs: Sequence[Callable[[], Result]], worthwhile: bool = True) -> list[Result]:
    """Run jobs of which none writes what another reads, so that their order cannot matter."""
    if len(jobs) < 2 or not worthwhile:
        return [job() for job in jobs]
    with ThreadPoolExecutor(THREADS, "tagtide-training") as pool:
        return list(pool.map(lambda job: job(), jobs))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def plain_blas() -> AbstractContextManager[Any]:
    """BLAS without threads of its own, which would spin on the core that ingestion needs."""
    return _libraries().limit(limits=1, user_api="blas")
