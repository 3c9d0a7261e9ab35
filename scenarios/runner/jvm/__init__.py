"""Builds and records the Java scenarios."""
