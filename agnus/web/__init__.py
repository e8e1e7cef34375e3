"""Middleware: what holds for every request before a view sees it."""
