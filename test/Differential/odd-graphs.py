# RUN: %python %s
"""Every pass on graphs with encodings, variables, quantised types and cycles."""

import sys

from odd_graphs import check_odd_graphs

first = int(sys.argv[1]) if sys.argv[1:] else 0
faults = check_odd_graphs(range(first, first + 48))
assert not faults, "\n".join(map(str, faults))
