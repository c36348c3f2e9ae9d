"""Vectors and matrices, written once for every kind of number."""
