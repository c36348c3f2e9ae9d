"""Cuts a display into chains of sides and relation signs, with their reasons and side conditions."""
