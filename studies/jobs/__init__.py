"""Work that a worker does: the queue, and the storing of what a job makes."""
