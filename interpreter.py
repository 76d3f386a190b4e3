"""Settings of the interpreter for the processes that are tagtide's own."""

import gc
import os
import sys


def tune() -> None:
    """Call it before NumPy is imported."""
    # Imports and batches make many objects with no cycles, which the default thresholds scan over and over.
    gc.set_threshold(500_000, 20, 100)
    # The committing thread needs the GIL often and briefly, and should not wait 5 ms each time.
    sys.setswitchinterval(0.0005)
    # The matrices are small and the cores are taken: BLAS's own threads would only spin and wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
