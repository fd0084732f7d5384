"""A study's readers: inviting, enrolling, excluding and erasing them."""
