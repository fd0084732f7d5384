"""What a researcher does to a draft: uploading, loading and changing it."""
