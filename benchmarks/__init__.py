"""The real program over loopback, against its peers. Run `python -m benchmarks`."""
