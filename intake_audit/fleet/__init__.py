"""Many sites at once. Workers only measure; the controller judges, and writes every output."""
