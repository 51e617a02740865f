"""Making a briefing's editions, and sending them."""
