"""Turns a trained checkpoint into a checked int8 ONNX model."""
