"""Stored copies of a machine: archives, the collector's bundles, and sosreports."""
