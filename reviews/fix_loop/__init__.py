"""The fix loop: review, instruct a coding agent, and review its fix."""
