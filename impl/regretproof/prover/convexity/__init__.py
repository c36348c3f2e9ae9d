"""Convex sets and functions, gradients, minimisers and projections."""
