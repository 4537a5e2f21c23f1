// Nothing here parses. Each check looks for telltale bytes: a magic number at the start of the
// file, or a phrase in its text.
#include "Translate/Source.h"

#include "Formats/FlatBuffers/FlatLayout.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Support/Checked.h"
#include "Translate/Brackets.h"
#include "Translate/Bytecode.h"
#include "Translate/Masks.h"

#include <string.h>

#define UTF8_MARK "\xEF\xBB\xBF"

static const char *const FRONT_ENDS[] = {"tf", "tfl", "onnx", "stablehlo", "chlo", "tm_tensor"};

// A kind of file that is not MLIR, by bytes that no text has at that place.
typedef struct Foreign {
  size_t offset;
  MlirStringRef magic;
  const char *what;
} Foreign;

#define BYTES(literal) {.data = (literal), .length = sizeof(literal) - 1}
#define FOREIGN(offset_, magic_, what_)                                                            \
  {.offset = (offset_), .magic = BYTES(magic_), .what = (what_)}
#define EXPORT_FROM_PYTORCH                                                                        \
  "; load the model in Python and export it with torch-mlir, or give its folder to precast-export"

static const Foreign FOREIGN_FILES[] = {
    FOREIGN(0, "\xFF\xFE", "UTF-16; save it as UTF-8"),
    FOREIGN(0, "\xFE\xFF", "UTF-16; save it as UTF-8"),
    // The byte before an identifier is the top of the root's reference.
    FOREIGN(FLAT_IDENTIFIER_AT - 1, "\0" TOSA_IDENTIFIER,
            "a .tosa file; convert it with precast-translate --import-tosa"),
    FOREIGN(FLAT_IDENTIFIER_AT - 1, "\0TFL3",
            "a TensorFlow Lite model; convert it to TOSA with tosa-converter-for-tflite --text"),
    FOREIGN(4, "\0\0\0\0{",
            "a safetensors file, which has weights but no graph" EXPORT_FROM_PYTORCH),
    FOREIGN(0, "PK\3\4", "a zip archive, as a PyTorch checkpoint is" EXPORT_FROM_PYTORCH),
    FOREIGN(0, "\x80", "a pickle, as an old PyTorch checkpoint is" EXPORT_FROM_PYTORCH),
    FOREIGN(0, "GGUF\3\0", "a GGUF file, which has weights but no graph" EXPORT_FROM_PYTORCH),
    FOREIGN(0, "\x93NUMPY", "a NumPy array; precast-run takes one with --input"),
    // Both start with a protocol buffer's first field, a version.
    FOREIGN(0, "\x08\x01",
            "a TensorFlow SavedModel; convert it to TensorFlow Lite, and that to "
            "TOSA with tosa-converter-for-tflite --text"),
    FOREIGN(
        0, "\x08",
        "an ONNX model; import it with python -m torch_mlir.tools.import_onnx, and lower that with "
        "torch-mlir-opt --torch-onnx-to-torch-backend-pipeline "
        "--torch-backend-to-linalg-on-tensors-backend-pipeline"),
};

static bool holdsAt(MlirStringRef source, size_t offset, MlirStringRef bytes) {
  return source.length >= offset + bytes.length &&
         memcmp(source.data + offset, bytes.data, bytes.length) == 0;
}

// Null if there is none.
static const char *frontEndInBytecode(MlirStringRef bytecode, DialectUse use) {
  for (size_t i = 0; i < COUNT_OF(FRONT_ENDS); ++i)
    if (findDialectInBytecode(bytecode, FRONT_ENDS[i]) == use)
      return FRONT_ENDS[i];
  return NULL;
}

// MLIR would take such attributes for other ones, without a word.
static bool checkBytecode(const char *path, MlirStringRef bytecode, Error *error) {
  const char *name = frontEndInBytecode(bytecode, DIALECT_NATIVE);
  return !name || FAIL(error,
                       "%s is bytecode that only the %s dialect itself can read; print it as "
                       "text, with --mlir-print-op-generic or get_asm(print_generic_op_form=True)",
                       path, name);
}

const char *describeForeignFile(MlirStringRef source) {
  for (size_t i = 0; i < COUNT_OF(FOREIGN_FILES); ++i)
    if (holdsAt(source, FOREIGN_FILES[i].offset, FOREIGN_FILES[i].magic))
      return FOREIGN_FILES[i].what;
  return NULL;
}

bool prepareSource(const char *path, MlirStringRef *source, Buffer **copy, Error *error) {
  *copy = NULL;
  if (isBytecode(*source))
    return checkBytecode(path, *source, error);
  const char *foreign = describeForeignFile(*source);
  if (foreign)
    return FAIL(error, "%s is %s", path, foreign);
  if (holdsAt(*source, 0, (MlirStringRef)BYTES(UTF8_MARK))) {
    source->data += strlen(UTF8_MARK);
    source->length -= strlen(UTF8_MARK);
  }
  if (!checkBracketDepth(path, *source, error) || !packMasks(*source, copy, error))
    return false;
  if (*copy)
    source->data = (*copy)->data;
  return true;
}

static bool namesFrontEndOpAt(MlirStringRef text, size_t offset) {
  for (size_t i = 0; i < COUNT_OF(FRONT_ENDS); ++i) {
    MlirStringRef name = mlirStringRefCreateFromCString(FRONT_ENDS[i]);
    if (holdsAt(text, offset, name) &&
        holdsAt(text, offset + name.length, (MlirStringRef)BYTES(".")))
      return true;
  }
  return false;
}

// Most of a model is weights, which a search for one character passes at the speed of memory.
bool hasFrontEndOp(MlirStringRef text, char before) {
  const char *end = text.data + text.length;
  for (const char *at = text.data; (at = memchr(at, before, (size_t)(end - at))); ++at)
    if (namesFrontEndOpAt(text, (size_t)(at - text.data) + 1))
      return true;
  return false;
}

bool usesFrontEndOps(MlirStringRef source) {
  return isBytecode(source) ? frontEndInBytecode(source, DIALECT_GENERIC) != NULL
                            : hasFrontEndOp(source, '"');
}
