"""Text localization by MSER and a double-threshold cascade (Wiwatcharakoses and Patanukhom, 2015)."""
