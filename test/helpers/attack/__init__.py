"""Attacks the bounds analysis, and what `evidence=proved` promises, with hostile graphs.

| Module | Job |
|---|---|
| writer | writes a graph op by op, and knows each value on the way |
| tosa, relay, linalg, stablehlo | spell each primitive in one dialect |
| norms, steps | what a graph is made of: norms, near misses of them, layers, values at an edge |
| tracer, sums | run a graph in NumPy, with some ops narrow, and keep every value |
| claims | reads what test-print-bounds says, and holds values against it |
| batch | puts many graphs through the tools at once, and checks their bounds |
| proof | runs the passes on a batch, and checks what stays finite |
"""
