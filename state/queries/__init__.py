"""The SQL behind the queries."""
