"""Stored files: reading them, and deleting those that nothing uses."""
