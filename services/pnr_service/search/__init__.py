"""Search over updates and articles. The index proposes, and the store's text decides."""
