"""Ranked search over the text, Markdown and PDF files in a folder."""
