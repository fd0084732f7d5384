"""Reports and other calculations, and every way to a study's outcomes."""
