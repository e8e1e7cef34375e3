"""How well secrets are masked and reported, and how often other text is."""
