"""Reads a problem from a model file, and a network from ONNX."""
