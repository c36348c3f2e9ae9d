"""Signs and side conditions, from terms as they are written."""
