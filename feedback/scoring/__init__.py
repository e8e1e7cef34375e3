"""A score, learned for each team, of the chance that it accepts a finding."""
