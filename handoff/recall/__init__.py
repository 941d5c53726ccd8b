"""The tool `handoff_recall`, which searches and reads a session and its predecessors."""
