"""What the agents' modules share."""
