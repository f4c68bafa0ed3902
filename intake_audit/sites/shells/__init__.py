"""Live machines behind a POSIX shell: over SSH, or in a container."""
