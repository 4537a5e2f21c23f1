"""Takes real exports through Precast into IREE and XLA, for test/Deploy and test/large/deploy.py.

`flax_models` and `torch_models` make the exports, `toolchain` calls the compilers, `targets` holds
the results to their targets, `costs` measures sizes and times, and `recipes` runs the commands of
docs/deploying.md. Only `torch_models` needs PyTorch, and it runs in tools/model-env.
"""
