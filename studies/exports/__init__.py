"""The tables that a study exports."""
