"""A topic's life: admitting documents, closing batches, retention, and looking back."""
