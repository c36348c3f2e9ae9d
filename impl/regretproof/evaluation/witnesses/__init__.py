"""Reads a witness back from its text and judges it. No other code may call a claim refuted or undefined."""
