"""The two back ends: Kafka with Redis, and SQLite."""
