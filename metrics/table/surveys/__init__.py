"""What each survey tool puts into an export beside the answers.

A tool is recognised by its field names, which are the same in every language, and never by a label.
"""
