"""Searching, fetching, reading and ranking."""
