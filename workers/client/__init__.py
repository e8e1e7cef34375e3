"""The command's side of the API, for when `AGNUS_URL` is set."""
