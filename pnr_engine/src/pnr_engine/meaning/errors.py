class ModelError(LookupError):
    """A sentence-embedding model cannot be had or run. The message says what to do."""
