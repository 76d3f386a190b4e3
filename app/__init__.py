"""The Python facade, the command line and the HTTP API: thin, over one set of queries."""
