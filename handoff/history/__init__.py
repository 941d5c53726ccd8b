"""One typed reading of a chain of sessions' logs, for the briefing and for recall."""
