"""The code behind `deploy/stack`. Standard library only: it runs before any environment exists."""
