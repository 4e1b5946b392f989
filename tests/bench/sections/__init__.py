"""The sections of the benchmark. Each has a one-line docstring and `measure(settings)`."""
