"""The versions of a launched study: the one in force, its history, and what a draft would change."""
