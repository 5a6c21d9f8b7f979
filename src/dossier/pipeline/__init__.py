"""The fixed-stage strategies."""
