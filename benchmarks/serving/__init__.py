"""How fast and how small the app is, from one visitor to a crowd: `python -m benchmarks.serving --help`."""
