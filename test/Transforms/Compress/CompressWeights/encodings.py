# RUN: %python %s
"""A weight whose tensor has an encoding stays as it is, and a plain one beside it is compressed."""

import subprocess

PLAIN, TAGGED = "tensor<1024xf32>", 'tensor<1024xf32, "tag">'
TEXT = f"""func.func @main() -> ({PLAIN}, {TAGGED}) {{
  %plain = arith.constant dense<{[1.5, 2.5] * 512}> : {PLAIN}
  %tagged = arith.constant dense<{[1.5, 2.5] * 512}> : {TAGGED}
  return %plain, %tagged : {PLAIN}, {TAGGED}
}}"""
command = ["precast-opt", "--precast-compress-weights"]
done = subprocess.run(command, input=TEXT, capture_output=True, text=True, check=True)
assert "its tensor has an encoding" in done.stderr, done.stderr
assert done.stdout.count("precast.compressed") == 1 and f"> : {TAGGED}" in done.stdout
