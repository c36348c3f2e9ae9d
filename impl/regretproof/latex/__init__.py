"""Reads the displayed mathematics of a LaTeX paper as `.thm` text. What is not certain is left unread."""
