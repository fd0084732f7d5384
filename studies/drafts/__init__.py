"""A study's draft as it is stored: its files, its case table and its faults."""
