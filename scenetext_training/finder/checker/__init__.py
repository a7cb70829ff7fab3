"""The network that gives a second opinion on doubtful lines."""
