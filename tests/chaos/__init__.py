"""Reviews under seeded faults, counted on the forge. `docs/change/figures.md` has the method."""
