"""The update-summary service: documents in through a log, summaries out."""
