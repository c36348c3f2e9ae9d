"""Polynomials over the parts of a term that arithmetic cannot look into."""
