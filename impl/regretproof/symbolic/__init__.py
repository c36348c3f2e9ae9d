"""All that uses SymPy or mpmath. They are slow to import, so a module here is imported where it is needed."""
