"""Two earlier methods to compare with: `chen.find_lines` and `swt.find_lines`."""
