"""A trained study, the predictor that it ships as, and its file."""
