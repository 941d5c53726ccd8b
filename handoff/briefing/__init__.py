"""What a successor is told: the briefing, and the pack, which is its short form."""
