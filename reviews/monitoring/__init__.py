"""What Prometheus scrapes. All of it is read from PostgreSQL, which every machine shares."""
