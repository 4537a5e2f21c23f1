# RUN: %python %s %root
"""The tree is as docs/architecture.md says, and the generic layers know no dialect.

The manual's table of folders is the specification: every folder of lib/ must be in it, and may
include only its own row and those above. Outside the few places that may name a dialect's ops and
attributes, the code must hold no such name, and reach no dialect but through its table.
No library prints.
"""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
lib = root / "lib"

WITHOUT_MLIR = ("Support", "Numeric", "Formats")
# The tables, the lowerings and the translations, and the two lists that register them.
MAY_NAME_OPS = (
    "Dialects/",
    "Transforms/RelayToTosa/",
    "Execute/Lowering/",
    "Execute/Runtime/Runtime.c",
    "Execute/Runtime/VectorFunctions.c",
    "Translate/",
    "Formats/Tosa/",
    "Transforms/Passes.c",
    "Api/Precast.c",
)

PRINTING = re.compile(r"(?<!/dev/)\b(?:stdout|stderr)\b|\b(?:printf|puts|perror)\(")
COMMENT_OR_STRING = re.compile(r'//[^\n]*|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'')
ATTRIBUTE_CALL = re.compile(
    r"\b(?:(?:get|has|set)Attr|read(?:Integer|Real|Flag|String|List)|(?:integer|flag|string|list)Or"
    r'|listIsAll|attrMentions|opIs|inDialect)\((?:[^(),]|\([^()]*\))*,\s*"[^"]*"'
    r'|\b(?:ATTRS\(|NamedAttr\))\{\s*"[^"]*"|\b(?:emitOp\([^,]*,|createOp\()\s*"[^"]*"'
    r'|\b\w+\(opName\([^()]*\),\s*"[^"]*"'
)


def without_comments(text):
    return COMMENT_OR_STRING.sub(lambda m: "" if m[0].startswith("//") else m[0], text)


def read_tables():
    """The dialects' names, and each word that their files quote and no sentence would hold."""
    text = "".join(without_comments(path.read_text()) for path in lib.glob("Dialects/**/*.[ch]"))
    dialects = set(re.findall(r'_DIALECT = \{\s*\.name = "(\w+)"', text))
    return dialects, set(re.findall(r'"([a-z]*_\w+)"', text))


def find_dialect_knowledge(source, dialects, words):
    code = without_comments(source)
    found = ATTRIBUTE_CALL.findall(code)
    found += re.findall(r'#include "Dialects/(?:Known\.h|\w+/\w+\.h)"|\b[A-Z]+_DIALECT\b', code)
    code = re.sub(r"#include .*", "", code)
    # Every pass runs on a module, and may say so.
    op_name = re.compile(rf"\b(?:{'|'.join(dialects)})\.(?!module\b)\w")
    for literal in re.findall(r'"((?:\\.|[^"\\\n])*)"', code):
        if op_name.search(literal) or literal in dialects or literal in words:
            found.append(literal)
    return found


def read_documented_rows():
    """For each folder that the manual lists, the number of its row."""
    page = (root / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| (`lib/[^|]*)\|", page, re.MULTILINE)
    folders = {}
    for number, row in enumerate(rows):
        for base, children in re.findall(r"`lib/(\w+)(?:/\{?([\w/, ]+)\}?)?`", row):
            folders[base] = number
            for child in filter(None, re.split(r", ?", children)):
                folders[f"{base}/{child}"] = number
    return folders


dialects, words = read_tables()
assert {"tosa", "relay", "linalg", "stablehlo"} <= dialects and {"min_val", "acc_type"} <= words

# The check itself must see each way in which a name can leak.
for leak in [
    'bool reduces = !opIs(op, "linalg.generic");',
    'strstr(opName(op), "winograd")',
    'readReal(definingOp(x), "eps", &epsilon);',
    'const char *name = "acc_type";',
    'ATTRS({"axis", list})',
    "if (dialect == &RELAY_DIALECT)",
    '#include "Dialects/Tosa/Tosa.h"',
]:
    assert find_dialect_knowledge(leak, dialects, words), leak
assert not find_dialect_knowledge('getAttr(op, info->attr); // as "tosa.add"', dialects, words)

row_of = read_documented_rows()
sources = sorted(path for path in lib.glob("*/**/*") if path.suffix in (".c", ".h", ".cpp"))
present = {path.parent.relative_to(lib).as_posix() for path in sources}
assert present == set(row_of), f"lib/ and the manual differ in {present ^ set(row_of)}"

faults = []
for path in sources:
    name = path.relative_to(lib).as_posix()
    layer = name.split("/")[0]
    text = path.read_text()
    for used in re.findall(r'#include "(\w+)/', text):
        if row_of.get(used, 0) > row_of[layer]:
            faults.append(f"{name} includes {used}, which lies below it")
    if layer in WITHOUT_MLIR and re.search(r"#include <(mlir|llvm)", text):
        faults.append(f"{name} includes MLIR")
    if PRINTING.search(without_comments(text)):
        faults.append(f"{name} prints")
    if not name.startswith(MAY_NAME_OPS):
        faults += [f"{name} holds {leak}" for leak in find_dialect_knowledge(text, dialects, words)]
assert not faults, "\n".join(faults)

mirrors = {path.name for path in (root / "test").iterdir() if path.is_dir()}
others = {
    "Deploy",
    "Compatibility",
    "Differential",
    "Faults",
    "Install",
    "Python",
    "Tools",
    "helpers",
    "large",
    "__pycache__",
}
assert mirrors - others <= set(row_of), f"test/ has folders that lib/ lacks: {mirrors - others}"
