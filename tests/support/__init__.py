"""Servers, slow reference versions and sample data that tests share."""
