"""Intervals that treat both readers and cases as samples, for any function of column sums."""
