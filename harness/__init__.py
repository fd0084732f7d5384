"""The real parts that tests and benchmarks run on: a data folder, a server, a mailbox and a browser."""
