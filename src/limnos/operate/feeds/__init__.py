"""Feeds: where a project's readings come from."""
