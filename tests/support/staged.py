"""The command line with faults that a test can switch on: `python -m support.staged COMMAND...`.

STAGED_FOLDER holds the switches, as files. STAGED_CONSTANTS (JSON) shortens the product's waits.
"""

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path

from tagtide.app.cli import main


def _stage_refreshes(folder):
    from tagtide.model.embedding.model import EmbeddingModel

    train = EmbeddingModel.train

    def staged(*arguments, **options):
        (folder / "refresh-began").touch()
        if (folder / "refresh-crashes").exists():
            raise MemoryError("staged")
        while (folder / "refresh-hangs").exists():
            time.sleep(0.05)
        return train(*arguments, **options)

    EmbeddingModel.train = staged


if __name__ == "__main__":
    for name, value in json.loads(os.environ["STAGED_CONSTANTS"]).items():
        module, _, constant = name.rpartition(".")
        home = import_module(f"tagtide.{module}")
        assert hasattr(home, constant), name
        setattr(home, constant, value)
    _stage_refreshes(Path(os.environ["STAGED_FOLDER"]))
    if any(argument.startswith("kafka:") for argument in sys.argv):
        from support.kafka import calm_joins

        calm_joins().start()
    if "--dask" in sys.argv:
        from support.cluster import stay_local

        stay_local()
    main()
