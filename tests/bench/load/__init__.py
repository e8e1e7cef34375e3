"""Agnus beside PR-Agent, on a real Gitea. `docs/performance.md` has the method."""
