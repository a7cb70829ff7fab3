"""The learned scores of the tuned preset."""
