"""The Python API, and the only place where the layers are wired together."""
