# RUN: %python %s %t
"""Arrays that NumPy and ml_dtypes write read back equal, and NumPy reads ours."""

import io
import itertools
import pickle
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
from op_batch import TYPES

# NumPy lacks these types.
WRITTEN_AS = {"bf16": "V2", "f8E4M3FN": "V1", "f8E5M2": "u1"}
RAW = {name: TYPES[name] for name in WRITTEN_AS}
SHAPES = [(), (0,), (3, 0, 2), (5,), (2, 3, 4)]

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
random = np.random.default_rng(0)
copier = subprocess.Popen(
    ["test-npy-copy"],
    cwd=folder,
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
    text=True,
    bufsize=1,
)


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + data


def copy(content, expected="any"):
    """Returns the note or the error, and what NumPy reads from the copy."""
    (folder / "in.npy").write_bytes(content)
    (folder / "out.npy").unlink(missing_ok=True)
    print(expected, "in.npy out.npy", file=copier.stdin)
    note = copier.stdout.readline()
    assert note, "the reader died"
    return note.strip(), None if note.startswith("error") else np.load(folder / "out.npy")


def check(content, expected, wanted, wanted_note=""):
    note, result = copy(content, expected)
    assert note == wanted_note, (content, note)
    assert result.dtype == WRITTEN_AS.get(expected, wanted.dtype), content
    assert result.shape == wanted.shape and result.tobytes() == wanted.tobytes(), content


def refuse(content, cause, expected="any"):
    note, _ = copy(content, expected)
    assert note.startswith("error: in.npy: ") and cause in note, (content, note)


def every_form():
    for (name, dtype), shape in itertools.product(TYPES.items(), SHAPES):
        size = np.dtype(dtype).itemsize * int(np.prod(shape))
        array = random.integers(0, 2 if name == "i1" else 256, size, np.uint8)
        array = array.view(dtype).reshape(shape)
        swapped = array.view(f"u{array.itemsize}").byteswap().view(array.dtype.newbyteorder(">"))
        for form, order, major in itertools.product([array, swapped], "CF", [1, 2, 3]):
            check(saved(form.copy(order), (major, 0)), name, array)
        if name not in RAW:
            check(saved(array), "any", array)


def types_that_numpy_lacks():
    bits = np.arange(256, dtype=np.uint8)
    for name in "f8E4M3FN", "f8E5M2":
        check(saved(bits), name, bits.view(RAW[name]))
    nibbles = np.arange(-8, 8, dtype=np.int8)
    check(saved(nibbles), "i4", nibbles)
    check(saved(nibbles.astype(ml_dtypes.int4)), "i4", nibbles)
    check(saved(bits[:16].astype(ml_dtypes.uint4)), "ui4", bits[:16])
    wide = np.array([-(2**47), -1, 2**47 - 1])
    check(saved(wide), "i48", wide)
    refuse(saved(wide + 1), "element 2 is 140737488355328, which does not fit i48", "i48")
    refuse(saved(bits.view(ml_dtypes.float8_e4m3fn)), "raw bytes", "f32")
    refuse(saved(bits.view(np.uint16)), "numbers or the bits of bf16", "bf16")


def conversions():
    reals = random.normal(size=(4, 5)).astype(np.float32).astype(np.float64)
    for name, dtype in {"f32": np.float32, "f16": np.float16, **RAW}.items():
        check(saved(reals), name, reals.astype(dtype), f"converted from f64 to {name}")
    overflow = "converted from f64 to f16; 1 of its values overflowed"
    check(saved(np.array([1, -1e9])), "f16", np.float16([1, -np.inf]), overflow)
    for name in "i8", "i16", "i32", "ui8", "ui32":
        limits = np.iinfo(TYPES[name])
        ends = np.array([limits.min, limits.max])
        check(saved(ends), name, ends.astype(TYPES[name]), f"converted from i64 to {name}")
        refuse(saved(ends - 1), f"element 0 is {limits.min - 1}, which does not fit", name)
        refuse(saved(ends + 1), f"element 1 is {limits.max + 1}, which does not fit", name)
    check(saved(np.arange(2)), "i1", np.array([False, True]), "converted from i64 to i1")
    check(saved(np.arange(3)), "f32", np.float32([0, 1, 2]), "converted from i64 to f32")
    refuse(saved(np.arange(3)), "element 2 is 2, which does not fit i1", "i1")
    refuse(saved(np.array([70000])), "does not fit f16", "f16")
    refuse(saved(np.uint64([2**63])), "is 9223372036854775808, which does not fit", "i64")
    refuse(saved(reals), "holds f64, but i32 is needed", "i32")


def other_writers():
    array = np.float32([[1, 2]])
    for text in [
        '{"shape":(1,2),"fortran_order":False,"descr":"<f4"}\r\n',
        "{'descr': '=f4', 'fortran_order': False, 'shape': (1L, 2L,), }",
    ]:
        for padding in range(4):
            check(with_header(text + " " * padding, array.tobytes()), "any", array)


def bad_files():
    good = saved(np.float32([1, 2]))
    for length in range(6, len(good)):
        refuse(good[:length], "truncated")
    archive = io.BytesIO()
    np.savez(archive, np.ones(2))
    start = "{'descr': '<f4', 'fortran_order': False, "
    for content, cause in [
        (b"", "empty"),
        (b"1,2,3\n", "not a .npy file"),
        (good + b"\0", "too long"),
        (good[:6] + b"\4" + good[7:], "version is 4.0"),
        (archive.getvalue(), "zip archive"),
        (pickle.dumps(np.ones(2)), "pickle"),
        (saved(np.array([{}])), "pickled objects"),
        (saved(np.zeros(2, [("x", "f4")])), "structured"),
        (saved(np.zeros(2, np.complex64)), "'<c8' is not"),
        (saved(np.array(["a"])), "'<U1' is not"),
        (saved(np.zeros((1,) * 17)), "more than 16 dimensions"),
        (with_header(start + "}"), "no 'shape'"),
        (with_header(start + "'shape': (), 'shape': ()}"), "doubled"),
        (with_header(start + "'shape': (-1,)}"), "expected a dimension at byte 61"),
        (with_header(start + f"'shape': ({2**64},)}}"), "overflows"),
        (with_header(start + f"'shape': ({2**32}, {2**32})}}"), "overflows"),
        (with_header(start + f"'shape': ({2**40},)}}"), "truncated"),
    ]:
        refuse(content, cause)


every_form()
types_that_numpy_lacks()
conversions()
other_writers()
bad_files()
copier.stdin.close()
assert copier.wait() == 0
