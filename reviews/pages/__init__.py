"""Pages outside admin's lists: a review, a repository's settings, and the first steps."""
