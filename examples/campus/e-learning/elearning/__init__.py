"""Shows students the course catalogue."""
