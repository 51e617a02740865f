"""Choosing among ranked sentences. `stages.py` has the default method, `greedy.py` the paper's."""
