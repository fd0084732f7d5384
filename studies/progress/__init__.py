"""How far a study has got, and whom it still waits for."""
