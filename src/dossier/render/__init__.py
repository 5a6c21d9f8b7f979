"""Views of a result and its journal."""
