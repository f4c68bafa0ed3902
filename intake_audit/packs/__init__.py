"""The packs of ready probes. Each is a module with a `PACK`, and has its words beside it in a TOML file."""
