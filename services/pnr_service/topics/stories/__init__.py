"""The stories inside a topic: finding them at a close, and looking them up."""
