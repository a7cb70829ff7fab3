"""From lines to characters to text."""
