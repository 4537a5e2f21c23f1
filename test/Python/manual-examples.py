# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# UNSUPPORTED: sanitizers
"""The manual's Python examples give JAX's answer. large/pip-install.py adds those with PyTorch."""

import warnings

import manual
import precast

warnings.simplefilter("error", precast.PrecastWarning)
manual.run_jax_examples()
