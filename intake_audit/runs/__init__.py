"""What a run keeps, and how it compares with an earlier one."""
