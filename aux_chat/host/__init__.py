"""The typed port to DSH, and the link to the adapter behind it."""
