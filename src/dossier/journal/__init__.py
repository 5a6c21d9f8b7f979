"""Run folders: the append-only journal and the saved sources."""
