"""`study.yaml` as text, as a tree of fields, and as a reference page."""
