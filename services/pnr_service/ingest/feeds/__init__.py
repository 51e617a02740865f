"""Subscribing to feeds, and polling them."""
