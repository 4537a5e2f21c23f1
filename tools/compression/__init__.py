"""Compares 8- and 4-bit weights with llama.cpp's and NNCF's. Run it with tools/check-compression.

`subject` has a model's export and text, `ours` and the `peer_` modules compress it, and `checks`
holds the results to their targets.

The launcher imports this file and `cli` before PyTorch is installed, so they keep to the standard
library.
"""
