"""Every fault that a study can have."""
