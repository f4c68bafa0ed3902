"""Runs the probes: site, then probe, then steps. It knows nothing of answers."""
