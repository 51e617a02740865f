"""Sending each topic's summaries to its webhook."""
