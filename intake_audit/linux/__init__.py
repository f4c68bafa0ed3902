"""What several packs need to know of Linux. Each model here is read once a site, into typed records."""
