"""The command line with faults that a test can switch on, by making files in the process's folder.

python -m support.staged CONSTANTS COMMAND...     CONSTANTS (JSON) shortens the product's waits
"""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

from tagtide.app import cli
from tagtide.model.embedding.model import EmbeddingModel
from tagtide.stream import schedule, training


def main(constants, *arguments):
    for name, value in json.loads(constants).items():
        module, _, constant = name.rpartition(".")
        home = import_module(f"tagtide.{module}")
        assert hasattr(home, constant), name
        setattr(home, constant, value)
    schedule.Training = import_module("support.staged").Staged  # by a name that the child process can import
    if any(argument.startswith("kafka:") for argument in arguments):
        import_module("support.kafka").calm_joins().start()
    if "--dask" in arguments:
        import_module("support.cluster").stay_local()
    sys.argv = ["tagtide", *arguments]
    cli.main()


class Staged(training.Training):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        train = EmbeddingModel.train

        def staged(*arguments, **options):
            Path("refresh-began").touch()
            if Path("refresh-crashes").exists():
                raise MemoryError("staged")
            while Path("refresh-hangs").exists():
                time.sleep(0.05)
            return train(*arguments, **options)

        EmbeddingModel.train = staged


if __name__ == "__main__":
    main(*sys.argv[1:])
