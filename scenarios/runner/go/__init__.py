"""Builds and records the Go scenarios."""
