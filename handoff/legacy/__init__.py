"""What dsh-auto-handoff's scripts expect: its routes and its state files, in its shapes."""
