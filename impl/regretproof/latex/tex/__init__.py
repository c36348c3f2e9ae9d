"""Turns TeX files into tokens with their macros expanded. TeX itself is never run."""
