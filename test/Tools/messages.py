# RUN: %python %s
"""A file that is not MLIR is told what it is, and advice is given only for the true cause."""

import io
import pickle
import subprocess
import zipfile

TOOLS = ["precast-opt"], ["precast-run", "-"], ["precast-translate", "--export-tosa", "-"]


def complaint(tool, data):
    done = subprocess.run(tool, input=data, capture_output=True)
    assert done.returncode == 1, done
    return done.stderr.decode(errors="replace")


archive = io.BytesIO()
with zipfile.ZipFile(archive, "w") as checkpoint:
    checkpoint.writestr("archive/data.pkl", pickle.dumps({}, 2))
HEADER = b'{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}'
FOREIGN = {
    "is an ONNX model; import it with": b"\x08\x09\x12\x07pytorch" + b"(" * 1000,
    "is a TensorFlow Lite model; convert it": b"\x1c\0\0\0TFL3" + bytes(40),
    "is a safetensors file": len(HEADER).to_bytes(8, "little") + HEADER + bytes(4),
    "is a zip archive, as a PyTorch checkpoint is; load": archive.getvalue(),
    "is a pickle": pickle.dumps({}, 2),
    "is a pickle, as": pickle.dumps({}, 5),
}
for tool in (*TOOLS, ["precast-translate", "--import-tosa"]):
    for message, data in FOREIGN.items():
        assert message in complaint(tool, data), (tool, message)

COMMENTS = (
    b"// tosa.reshape once had new_shape = [2], and = stablehlo.add takes no !torch.vtensor\n"
)
MISTAKES = (
    b"%0 = tosa.abs %nothing : (tensor<f32>) -> tensor<f32>",
    b"%0 = tosa.abs // new_shape = [",
    b'%0 = tosa.abs %nothing {name = "torch.abs"} : (f32) -> f32 loc("from torch.abs"("a":1:1))',
)
for tool in TOOLS:
    for mistake in MISTAKES:
        assert "note: this" not in complaint(tool, COMMENTS + mistake)
assert "note:" not in complaint(["precast-opt", "--precast-convert-precision"], COMMENTS)

weight = b'%%w = arith.constant dense<"0x%s"> : tensor<1048576xi8>\n' % (b"0102" * 2**19)
late = weight + b'%0 = "stablehlo.abs"(%w) : (tensor<1048576xi8>) -> tensor<1048576xi8>'
stored = subprocess.check_output(["precast-opt", "--emit-bytecode"], input=late)
assert b"stablehlo.abs" in subprocess.check_output(["precast-opt"], input=stored)
for length in range(4, 200, 13):
    complaint(["precast-opt"], stored[:length])


def warnings(options):
    command = ["precast-opt", f"--precast-optimize={options}"]
    return subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr


assert "and so ignores: keep, convert-io" in warnings("keep=tosa.add convert-io")
assert warnings("convert-io=false evidence=assumed") == warnings("precision=f16 convert-io") == ""

first_page = "".join(
    subprocess.check_output(["precast-opt", "--help"], text=True).splitlines(True)[:40]
)
for phrase in "precision=f16 model.mlir", "--precast-fold-constants", "--precast-summary":
    assert phrase in first_page, first_page
