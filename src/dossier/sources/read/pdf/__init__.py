"""Reads PDF: words from PDFium, and columns, tables and paragraphs from where the words stand."""

from dossier.sources.read.pdf.document import read_pdf

__all__ = ["read_pdf"]
