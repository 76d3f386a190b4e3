"""A Dask scheduler and its workers, as processes that stay on 127.0.0.1."""

import asyncio
from contextlib import contextmanager

import dask
import distributed

from support.postgres import free_port
from support.processes import Forked
from support.workers import PATIENCE, Worker

_HERE = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}


def stay_local():
    """Dask would find its own address by aiming a UDP socket at a public one."""
    assert hasattr(distributed.utils, "_get_ip")
    distributed.utils._get_ip = lambda *_, **__: "127.0.0.1"


@contextmanager
def dask_cluster(workers, folder):
    """Gives a client, once all the workers have joined."""
    stay_local()
    port = free_port()
    nodes = [Worker(Forked(__name__, (role, port), folder)) for role in ["scheduler"] + ["worker"] * workers]
    try:
        with distributed.Client(f"tcp://127.0.0.1:{port}", timeout=PATIENCE, set_as_default=False) as client:
            client.wait_for_workers(workers, PATIENCE)
            yield client
    finally:
        for node in nodes:
            node.kill()


def main(role, port):
    stay_local()
    dask.config.set(temporary_directory=".")
    asyncio.run(_serve(role, port))


async def _serve(role, port):
    if role == "scheduler":
        node = distributed.Scheduler(port=port, **_HERE)
    else:
        node = distributed.Worker(f"tcp://127.0.0.1:{port}", nthreads=1, memory_limit=0, **_HERE)
    async with node:
        await node.finished()
