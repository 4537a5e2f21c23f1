"""Hands a graph to tools other than Precast: jaxlib and XLA for StableHLO, stock MLIR for linalg.

A graph comes as the text of `Module.canonical`.
"""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
from generic_ir import DTYPES, is_float, parse_elements, parse_type, rounded
from graph_builder import type_text

LOWERING = (
    "builtin.module(convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries "
    "allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map},"
    "convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,"
    "convert-math-to-llvm,convert-math-to-libm,convert-vector-to-llvm,convert-arith-to-llvm,"
    "finalize-memref-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,"
    "convert-ub-to-llvm,reconcile-unrealized-casts)"
)


def elements_text(array, element):
    if element == "i1":
        return f"dense<{str(array.tolist()).lower()}>"
    return f'dense<"0x{array.astype(DTYPES[element]).tobytes().hex()}">'


def with_portable_constants(text):
    """Inline, and truth values as words: MLIR 22 packs them in hex, and later versions do not."""

    def portable(found):
        return f"{elements_text(parse_elements(found[0]), parse_type(found[1])[1])} : {found[1]}"

    return re.sub(r'dense\w*<"0x\w*"> : (tensor<[^>]*>)', portable, text)


@cache
def jaxlib_context():
    # JAX takes a second to load, which a test without StableHLO need not spend.
    from jax.interpreters import mlir

    return mlir.make_ir_context()


def verify_in_jaxlib(text):
    """Gives the error, or None."""
    from jaxlib.mlir import ir

    try:
        ir.Module.parse(with_portable_constants(text), jaxlib_context())
    except ir.MLIRError as error:
        return str(error)
    return None


def suits_xla(graph, text):
    """XLA needs static sizes, and departs from StableHLO's specification in two places.

    Its convolutions multiply an infinity or a NaN by other zeros than those of the padding, and it
    folds a sum of truth values as an exclusive or.
    """
    has_special_convolution = graph.has_special_values and "convolution" in text
    return not (has_special_convolution or re.search(r'\?|"stablehlo.add".*i1>\n', text))


def run_in_xla(graph, text):
    import jax
    from jax.extend.backend import get_backend, get_compile_options

    jax.config.update("jax_enable_x64", True)
    backend = get_backend("cpu")
    module = with_portable_constants(text).replace(f'"{graph.name}"', '"main"')
    program = backend.compile_and_load(module, backend.devices()[:1], get_compile_options(1, 1))
    inputs = [jax.device_put(x.array.astype(DTYPES[x.element])) for x in graph.arguments]
    results = zip(program.execute(inputs), graph.results, strict=True)
    return [rounded(array, value.element) for array, value in results]


def printing_lines(name, value):
    """Prints the bits of each element as an i64, by way of f64 if it is a float."""
    steps = (
        [] if value.element == "i64" else [("extui" if value.element == "i1" else "extsi", "i64")]
    )
    if is_float(value.element):
        steps = [("extf", "f64")] * (value.element != "f64") + [("bitcast", "i64")]
    kind = value.type
    for op, element in steps:
        yield f"{name}_ = arith.{op} {name} : {kind} to {type_text(value.sizes, element)}"
        name, kind = f"{name}_", type_text(value.sizes, element)
    yield f"{name}_ = tensor.cast {name} : {kind} to tensor<*xi64>"
    yield f"func.call @printMemrefI64({name}_) : (tensor<*xi64>) -> ()"


def calling_lines(graph):
    inputs = [f"%{graph.name}_in{i}" for i in range(len(graph.arguments))]
    outputs = [f"%{graph.name}_out{i}x" for i in range(len(graph.results))]
    for name, x in zip(inputs, graph.arguments, strict=True):
        kind = type_text(x.shape, x.element)
        yield f"{name}_ = arith.constant {elements_text(x.array, x.element)} : {kind}"
        yield f"{name} = tensor.cast {name}_ : {kind} to {x.type}"
    taken, given = (", ".join(x.type for x in xs) for xs in (graph.arguments, graph.results))
    call = f"func.call @{graph.name}({', '.join(inputs)}) : ({taken}) -> ({given})"
    yield f"{', '.join(outputs)} = {call}"
    for name, value in zip(outputs, graph.results, strict=True):
        yield from printing_lines(name, value)


def run_in_stock_mlir(graphs, texts):
    """Gives a list of results for each graph."""
    lines = [
        *map(with_portable_constants, texts),
        'func.func private @printMemrefI64(tensor<*xi64> {bufferization.access = "read"})',
        "func.func @main() {",
        *(line for graph in graphs for line in calling_lines(graph)),
        "return }",
    ]
    command = ["mlir-opt", f"--pass-pipeline={LOWERING}"]
    lowered = subprocess.check_output(command, input="\n".join(lines), text=True)
    folder = Path(shutil.which("mlir-runner")).resolve().parent.parent / "lib"
    libraries = ",".join(str(folder / f"libmlir_{n}runner_utils.so") for n in ("", "c_"))
    command = ["mlir-runner", "--entry-point-result=void", f"--shared-libs={libraries}"]
    printed = subprocess.check_output(command, input=lowered, text=True)
    lists = iter(re.findall(r"data =([-\d\s,\[\]]*)", printed))

    def next_result(value):
        bits = np.array(re.findall(r"-?\d+", next(lists)), np.int64).reshape(value.shape)
        return bits.view(np.float64) if value.is_float else bits

    return [[next_result(value) for value in graph.results] for graph in graphs]
