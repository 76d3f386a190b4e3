"""What the experiments compare: tagtide's own models and the baselines, on the same tokens."""
