"""Speed against a baseline measured in the same run. Run `python -m benchmarks`."""
