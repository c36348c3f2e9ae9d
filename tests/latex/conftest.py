collect_ignore = ["papers"]  # They hold slips on purpose.
