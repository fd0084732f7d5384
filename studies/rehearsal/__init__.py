"""Trying a study out on a disposable copy, with real or simulated readers."""
