"""What a session and its predecessors amount to, and the texts made from that."""
