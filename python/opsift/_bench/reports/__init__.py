"""Measurements as tables, as JSON and as a chart."""
