"""`agnus mcp`: reviews, rules and corrections as tools for a coding agent."""
