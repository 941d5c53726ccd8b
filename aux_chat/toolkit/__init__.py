"""Small helpers that plugins get through the public API."""
