"""The pages, rendered on the server. The script in static/ only keeps them fresh."""
