"""The `tagtide` program, which is also `python -m tagtide`."""

import gc

from .interpreter import tune


def main() -> None:
    tune()
    from .app import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # spares the collection at exit


if __name__ == "__main__":
    main()
