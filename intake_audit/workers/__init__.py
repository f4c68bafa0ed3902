"""Measures sites side by side, on the workers of pytest-xdist. They only measure: judging and writing stay here."""
