"""What a process of the service needs to start and to keep running."""
