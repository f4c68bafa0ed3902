"""Checks a customer's intake questionnaire against the real system. docs/public.md lists what is public."""

__version__ = "0.1.0"
