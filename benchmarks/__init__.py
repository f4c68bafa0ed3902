"""`make bench`: each piece of work beside its baseline, in the same run."""
