"""Launching, correcting and closing a study."""
