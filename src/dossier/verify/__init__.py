"""Pure checks of claims against text. No I/O and no model server."""
