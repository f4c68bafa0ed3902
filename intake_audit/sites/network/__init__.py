"""Web servers and TLS, as a site sees them."""
