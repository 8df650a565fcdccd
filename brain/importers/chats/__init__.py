"""Past conversations, streamed from chat services' exports and from agents' transcripts."""
