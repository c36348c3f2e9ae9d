"""The results of `regretproof volume` and `regretproof run network`, laid out as their JSON is.

Keys named `lower` and `upper` beside an `estimate` are certified. The caller supplies each bound.
"""
