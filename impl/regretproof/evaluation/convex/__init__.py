"""Functions and sets whose class, gradient and least value can be worked out exactly, and not sampled."""
