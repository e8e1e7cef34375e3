"""What a module's past says about a change to it: threads, commit messages and design docs."""
