"""Replay, datasets, metrics, baselines and reports."""
