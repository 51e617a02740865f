"""Fitting and measuring how stories are found. docs/stories.md has the commands."""
