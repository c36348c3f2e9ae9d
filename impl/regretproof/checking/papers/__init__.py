"""Checks the displays of a LaTeX paper, and reports at the paper's own lines."""
