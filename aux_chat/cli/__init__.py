"""The `aux-chat` command, and the entry point of the sidecar."""
