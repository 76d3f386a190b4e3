"""`python -m tagtide` is the command line."""

from .app.cli import main

main()
