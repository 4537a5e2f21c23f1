"""Reads MLIR's generic form, one op a line, as precast-opt prints it with PRINT_FLAGS.

Regular expressions suffice, since that form is regular and the constants are in hex.
`parse_functions` gives blocks of `Op`s, whose attributes are Python numbers, tuples and arrays.
`Module` keeps a batch of graphs as text, and splits it by graph without parsing the ops.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from op_batch import TYPES

PRINT_FLAGS = ["--mlir-print-op-generic", "--mlir-print-elementsattrs-with-hex-if-larger=0"]
DTYPES = {name: np.dtype(dtype) for name, dtype in {**TYPES, "index": np.int64}.items()}

OP = re.compile(r'(?:(%\w+)(?::(\d+))? = )?"([\w.]+)"\(([^)]*)\)(.*)')
TYPE = re.compile(r"tensor<[^>]*>|!tosa.shape<\d+>|\w+")
ATTRIBUTE = re.compile(
    r"(\w+) = (dense\w*<[^>]*> : \w+<[^>]*>|\[affine_map[^]]*]|[#\w.]+<(?:->|[^>])*>|[^,}]+)"
)
VALUE = re.compile(r"%\w+(?:#\d+)?")


def is_float(element):
    return element[0] in "fb"


def rounded(array, element):
    """The values that a type can hold, kept as f64, i64 or bool."""
    narrow = np.asarray(array).astype(DTYPES[element])
    if element == "i1":
        return narrow
    return narrow.astype(np.float64 if is_float(element) else np.int64)


@lru_cache(maxsize=8192)
def parse_type(text):
    """(sizes, element type), with None for a dynamic size."""
    if text.startswith("!tosa.shape"):
        return (int(text[12:-1]),), "index"
    sizes, element = re.fullmatch(r"(?:tensor<|vector<)?((?:[\d?]+x)*)(\w+)>?", text).groups()
    return tuple(None if size == "?" else int(size) for size in sizes.split("x")[:-1]), element


def parse_number(text, element):
    if text in ("true", "false"):
        return text == "true"
    if not is_float(element):
        return int(text)
    if text.startswith("0x"):
        dtype = DTYPES[element]
        return float(np.array(int(text, 16), f"u{dtype.itemsize}").view(dtype))
    return float(rounded(float(text), element))


def parse_elements(text):
    kind, body, type_text = re.fullmatch(r"(\w+)<(.*)> : (.*)", text).groups()
    shape, element = parse_type(type_text)
    if not body.startswith('"'):
        items = [parse_number(item, element) for item in re.findall(r"[^\[\], ]+", body)]
        flat = rounded(items, element)
    elif kind == "dense" and element == "i1":
        bits = np.frombuffer(bytes.fromhex(body[3:-1]), np.uint8)
        flat = np.unpackbits(bits, count=int(np.prod(shape)), bitorder="little").astype(bool)
    else:
        flat = rounded(np.frombuffer(bytes.fromhex(body[3:-1]), DTYPES[element]), element)
    return np.full(shape, flat[0]) if kind == "dense" and flat.size == 1 else flat.reshape(shape)


@lru_cache(maxsize=8192)
def parse_attribute(text):
    if text.startswith("dense"):
        return parse_elements(text)
    if text.startswith("array<"):
        return tuple(int(item) for item in re.findall(r"-?\d+", text.partition(":")[2]))
    if text[0] in "-0123456789" or text in ("true", "false"):
        number, _, element = text.partition(" : ")
        return parse_number(number, element or ("f64" if "." in number else "i64"))
    return text.strip('"@')


def parse_attributes(text):
    return {name: parse_attribute(value) for name, value in ATTRIBUTE.findall(text)}


@dataclass
class Block:
    arguments: list = field(default_factory=list)
    types: list = field(default_factory=list)
    ops: list = field(default_factory=list)


@dataclass
class Op:
    name: str
    attributes: dict
    types: list = ()
    operands: list = ()
    results: list = ()
    regions: list = ()

    def __getitem__(self, name):
        return self.attributes[name]

    def get(self, name, default=None):
        return self.attributes.get(name, default)


@lru_cache(maxsize=16384)
def parse_tail(text):
    """The attributes and result types, from what follows an op's operands or regions."""
    head, _, results = text.rpartition(" -> ")
    return parse_attributes(head), [parse_type(item) for item in TYPE.findall(results)]


def parse_block(lines):
    """Consumes an iterator up to the end of a region. Gives the block and that last line."""
    block = Block()
    for line in map(str.strip, lines):
        if line.startswith("}"):
            return block, line
        if line.startswith("^"):
            for name, type_text in re.findall(r"(%\w+): ([^,)]+)", line):
                block.arguments.append(name)
                block.types.append(parse_type(type_text))
        elif line:
            block.ops.append(parse_op(line, lines))
    return block, ""


def parse_op(line, lines):
    result, count, name, operands, tail = OP.fullmatch(line).groups()
    results = [f"{result}#{i}" for i in range(int(count))] if count else [result] * bool(result)
    regions, head = [], tail
    while tail.endswith("{"):
        block, tail = parse_block(lines)
        regions.append(block)
    attributes, types = parse_tail(tail)
    if regions:
        attributes = parse_attributes(head) | attributes
    return Op(name, attributes, types, VALUE.findall(operands), results, regions)


def parse_functions(text):
    """By name. A resource's bytes must stand in place of its key: see `Module.canonical`."""
    return {op["sym_name"]: op.regions[0] for op in parse_block(iter(text.split("\n")))[0].ops}


def elements_in(block, functions):
    """The element types of all values in a block, its regions and the functions that it calls."""
    return {element for _, element in block.types}.union(
        *(elements_of(op, functions) for op in block.ops)
    )


def elements_of(op, functions):
    inner = [functions[op["callee"]]] if op.name == "func.call" else op.regions
    return {element for _, element in op.types}.union(
        *(elements_in(block, functions) for block in inner)
    )


def operands_within(op):
    """An op's operands, and those of the ops in its regions, which may come from outside."""
    inner = (operands_within(each) for block in op.regions for each in block.ops)
    return set(op.operands).union(*inner)


def elements_behind_results(functions, name):
    """For each result of a function, the element types of the values that it is computed from."""
    body = functions[name]
    behind = {
        value: {element} for value, (_, element) in zip(body.arguments, body.types, strict=True)
    }
    for op in body.ops:
        sources = (behind.get(value, ()) for value in operands_within(op))
        behind |= dict.fromkeys(op.results, elements_of(op, functions).union(*sources))
    return [behind[value] for value in body.ops[-1].operands]


class Module:
    """The text of many graphs. Graph 7 is the function g7, and those named g7_..."""

    def __init__(self, graphs, blobs):
        self.graphs, self.blobs = graphs, blobs

    @classmethod
    def parse(cls, text):
        body, _, resources = text.partition("\n{-#")
        aliases = dict(re.findall(r"(?m)^(#map\d*) = (.*)", body))
        body = re.sub(r"#map\d*", lambda alias: aliases[alias[0]], body)
        graphs = {}
        for function in body[: body.rindex("\n})")].split('\n  "func.func"')[1:]:
            seed = int(re.search(r'sym_name = "g(\d+)', function)[1])
            graphs[seed] = f'{graphs.get(seed, "")}  "func.func"{function}\n'
        return cls(graphs, dict(re.findall(r'(\S+): "0x(\w+)"', resources)))

    def joined(self, other):
        """Passes choose keys that are unique in one module only, so those of `other` change."""
        suffix = f"_and{min(other.graphs, default=0)}"
        graphs = {
            seed: re.sub(r"(dense_resource<[^>]*)", rf"\1{suffix}", text)
            for seed, text in other.graphs.items()
        }
        blobs = {key + suffix: data for key, data in other.blobs.items()}
        return Module(self.graphs | graphs, self.blobs | blobs)

    def text(self, seeds):
        body = "".join(self.graphs[seed] for seed in seeds)
        keys = dict.fromkeys(re.findall(r"dense_resource<([^>]*)>", body))
        blobs = ",\n".join(f'{key}: "0x{self.blobs[key]}"' for key in keys)
        return f"{body}{{-# dialect_resources: {{builtin: {{\n{blobs}\n}}}} #-}}\n"

    def canonical(self, seed):
        """A graph's text, free of the numbers and keys that depend on its neighbours."""
        names = {}
        text = re.sub(
            r"%\w+", lambda name: names.setdefault(name[0], f"%{len(names)}"), self.graphs[seed]
        )
        # A blob starts with four bytes of alignment.
        return re.sub(r"(?<=resource<)[^>]*", lambda key: f'"0x{self.blobs[key[0]][8:]}"', text)
