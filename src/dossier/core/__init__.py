"""Records, events, settings and errors: what every other layer shares."""
