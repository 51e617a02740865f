"""`pnr serve`: the dashboard, the API, events and Atom."""
