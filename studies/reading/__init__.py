"""What a reader does: joining, seeing a screen, and answering it."""
