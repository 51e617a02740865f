"""`pnr serve`: the dashboard, the API, events, Atom and webhooks."""
