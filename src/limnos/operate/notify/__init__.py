"""Notifications: who is told what, and when."""
