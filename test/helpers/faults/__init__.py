"""What the tests in test/Faults share.

| Module | Job |
|---|---|
| graphs | spells a graph in TOSA, relay or linalg, and computes its values with NumPy |
| cases | puts each graph through the passes and precast-run, and compares |
| checks | looks in the IR for the work that the passes should have done |
"""
