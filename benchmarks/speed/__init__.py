"""Speed and scale, each figure beside its reference in the same run."""
