"""Turns users' files into the data that each inductor takes."""
