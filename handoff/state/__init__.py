"""What handoff keeps on disk, in the state folder."""
