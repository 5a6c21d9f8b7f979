"""Reads the citations of anyone's report, and ties each to the sentences that it covers."""

from dossier.verify.citations.model import Citation, Field, Prose, Report, Sheet, Statement, Title
from dossier.verify.citations.parse import parse_report

__all__ = ["Citation", "Field", "Prose", "Report", "Sheet", "Statement", "Title", "parse_report"]
