"""The researchers: their accounts, their roles in a study, and their API tokens."""
