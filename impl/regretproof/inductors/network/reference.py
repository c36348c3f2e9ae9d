"""The networks' reference inductors, beside the engines that are tested against them."""

from regretproof.inductors.reference.network import GridInductor, PolynomialInductor

__all__ = ["GridInductor", "PolynomialInductor"]
