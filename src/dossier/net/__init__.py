"""Guarded HTTP."""
