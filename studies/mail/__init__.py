"""Mail to readers, and handing any message to the mail server."""
