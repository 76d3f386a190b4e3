"""The questions that a store answers, each written once for the command line, Python and HTTP."""
