"""A Dask scheduler and its workers, as processes that stay on 127.0.0.1."""

import asyncio
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import distributed

from support.postgres import free_port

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
    paths = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "DASK_TEMPORARY_DIRECTORY": str(folder)}
    processes = [
        subprocess.Popen([sys.executable, "-m", "support.cluster", role, str(port)], env=variables)
        for role in ["scheduler"] + ["worker"] * workers
    ]
    try:
        with distributed.Client(f"tcp://127.0.0.1:{port}", timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, 120)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


async def _serve(role, port):
    if role == "scheduler":
        node = distributed.Scheduler(port=port, **_HERE)
    else:
        node = distributed.Worker(f"tcp://127.0.0.1:{port}", nthreads=1, memory_limit=0, **_HERE)
    async with node:
        await node.finished()


if __name__ == "__main__":
    stay_local()
    asyncio.run(_serve(sys.argv[1], int(sys.argv[2])))
