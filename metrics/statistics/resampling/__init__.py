"""Intervals that treat both readers and cases as samples, for any function of column sums.

`rows` defines the input. A `sample` gives the estimates and their jackknives, `spread` joins those into one variance,
`bootstrap` draws resamples, and `limits` turns variance and resamples into an interval.
"""
