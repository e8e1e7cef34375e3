"""What the team has accepted and dismissed."""
