"""Sending summaries to their readers."""
