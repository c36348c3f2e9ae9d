"""The one reader of users' tables: their rows, their header, their numbers and their label."""
