"""`agnus audition`: reviews the changes that brought past bugs, and counts the ones caught."""
