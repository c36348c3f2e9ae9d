"""Finds sum-of-squares certificates: a goal as a weighted sum of facts and of squares."""
