"""What sets a handoff off when nobody has asked, and what holds one back."""
