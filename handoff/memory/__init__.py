"""The memory archive: a diary, a state file and a growth log, all kept by hand."""
