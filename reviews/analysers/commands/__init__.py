"""The operator's own analysers: type checkers and linters that are run as commands."""
