"""Detector readings in, light states out."""
