from agnus.admin import audit, connections, jobs, keys, repositories, site, users

__all__ = ["audit", "connections", "jobs", "keys", "repositories", "site", "users"]
