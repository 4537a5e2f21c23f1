# RUN: %python %s
"""Every pass on graphs with encodings, variables, quantised types and cycles."""

from odd_graphs import check_odd_graphs

faults = check_odd_graphs(range(48))
assert not faults, "\n".join(map(str, faults))
