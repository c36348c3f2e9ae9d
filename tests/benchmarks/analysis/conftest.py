# batches.py scores these. Some lines stay open, so the plugin must not make a test of each theorem.
collect_ignore_glob = ["*.thm"]
