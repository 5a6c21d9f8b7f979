"""Sentences, words, figures and languages."""
