"""Measurements of a network: scores, projections, clusters and probes."""
