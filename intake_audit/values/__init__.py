"""Text to typed value, for answers and facts alike. It reads the whole of a text, or none of it."""
