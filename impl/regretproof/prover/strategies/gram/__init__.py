"""Writes a goal as a weighted sum of facts and squares, where both are linear in inner products.

The atoms of a goal are *unknowns*, such as inner(x, g) and f(x), or *parameters*, such as a step size, which
multiply them. The weights are rational functions of the parameters.
"""
