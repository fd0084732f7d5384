"""The case table: its cases, and how a researcher's own spreadsheet becomes one."""
