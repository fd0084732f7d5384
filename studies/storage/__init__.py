"""Django's file storage: storing, reading and deleting files, and sending them as downloads."""
