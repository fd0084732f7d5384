"""Simulated decision tables whose true effects are known, for tests and benchmarks of the analyses."""
