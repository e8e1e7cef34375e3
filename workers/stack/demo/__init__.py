"""`agnus up --demo`: a sample pull request on a local Gitea, and its review."""
