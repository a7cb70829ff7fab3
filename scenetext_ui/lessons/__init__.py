"""The Learn page's lessons, one a file. Each runs the real pipeline."""
