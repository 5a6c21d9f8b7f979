"""Scores for reports and answers, computed by code alone, and the baseline that they are held against."""
