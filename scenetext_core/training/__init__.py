"""Makes everything in `models/`, and the models that users train."""
