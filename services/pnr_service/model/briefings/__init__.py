"""Briefings: their settings, their editions, and what an editor may do to one."""
