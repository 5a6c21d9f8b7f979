"""Each rule takes a claim laid against its sources, and yields its objections."""
