"""Messages, settings and the batch rules. Nothing here does I/O or reads a clock."""
