"""Research with local language models, in which every sentence can be checked against a saved source.

The functions are in `dossier.api`, and the command line does not import them until it needs them.
"""
