"""A study's reports and downloads, and the analyses and sample-size plans that belong to no study."""
