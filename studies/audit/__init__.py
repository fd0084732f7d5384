"""The audit trail and its reasons. Both are published, so they name no reader and no patient."""
