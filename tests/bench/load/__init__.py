"""Agnus beside PR-Agent, on a real Gitea. `docs/change/figures.md` has the method."""
