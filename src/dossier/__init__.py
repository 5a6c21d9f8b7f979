"""Research with local language models, in which every sentence can be checked against a saved source."""
