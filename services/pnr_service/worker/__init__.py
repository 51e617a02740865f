"""The one loop that joins the log, the rules and the store."""
