"""What runs: the worker, the follower of the log, and the supervisor of threads."""
