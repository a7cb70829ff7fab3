"""Labeled photos and crops: read from folders and ZIPs, or rendered."""
