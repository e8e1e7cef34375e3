"""`agnus fix`: the fix loop on a working tree, with no server."""
