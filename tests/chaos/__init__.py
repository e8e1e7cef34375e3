"""Reviews under seeded faults, counted on the forge. `docs/operations.md` has the method."""
