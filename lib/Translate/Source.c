// Nothing here parses. Each check looks for telltale bytes: a magic number at the start of the
// file, or a phrase anywhere in its text. Bytecode passes them all untouched.
#include "Translate/Source.h"

#include "Formats/FlatBuffers/FlatLayout.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Support/Checked.h"
#include "Translate/Brackets.h"

#include <stdio.h>
#include <string.h>

#define BYTECODE_MAGIC "ML\xEFR"
#define UTF8_MARK "\xEF\xBB\xBF"
#define UTF16_LITTLE_ENDIAN_MARK "\xFF\xFE"
#define UTF16_BIG_ENDIAN_MARK "\xFE\xFF"

static const char *const FRONT_ENDS[] = {"tf", "tfl", "onnx", "stablehlo", "chlo"};

// What comes before an op's name: `%0 = "tf.Add"(...)` and `%0 = stablehlo.add ...`.
#define GENERIC_OP_START "= \""
#define CUSTOM_OP_START "= "

// A front end's first op comes early, and the rest of a model is weights.
enum { FRONT_END_SEARCH_BYTES = 1 << 20 };

// Spellings that TOSA dropped before 1.0.
static const char *const OLD_TOSA[] = {"\"tosa.const\"() {value =",
                                       "\"tosa.const\"() <{value =",
                                       "new_shape =",
                                       "quantization_info",
                                       "tosa.fully_connected",
                                       "min_fp =",
                                       "{shift = "};

static bool holdsAt(MlirStringRef source, size_t offset, const char *bytes) {
  size_t length = strlen(bytes);
  return source.length >= offset + length && memcmp(source.data + offset, bytes, length) == 0;
}

static bool startsWith(MlirStringRef source, const char *bytes) {
  return holdsAt(source, 0, bytes);
}

static bool contains(MlirStringRef source, const char *phrase) {
  return memmem(source.data, source.length, phrase, strlen(phrase)) != NULL;
}

static bool isBytecode(MlirStringRef source) { return startsWith(source, BYTECODE_MAGIC); }

// The byte before the identifier is the top of the root's reference, and text has no zero there.
static bool looksLikeTosaFile(MlirStringRef source) {
  return holdsAt(source, FLAT_IDENTIFIER_AT, TOSA_IDENTIFIER) &&
         source.data[FLAT_IDENTIFIER_AT - 1] == '\0';
}

bool prepareSource(const char *path, MlirStringRef *source, Error *error) {
  if (isBytecode(*source))
    return true;
  if (startsWith(*source, UTF16_LITTLE_ENDIAN_MARK) || startsWith(*source, UTF16_BIG_ENDIAN_MARK))
    return FAIL(error, "%s is UTF-16; save it as UTF-8", path);
  if (looksLikeTosaFile(*source))
    return FAIL(error, "%s is a .tosa file; convert it with precast-translate --import-tosa", path);
  if (startsWith(*source, UTF8_MARK)) {
    source->data += strlen(UTF8_MARK);
    source->length -= strlen(UTF8_MARK);
  }
  return checkBracketDepth(path, *source, error);
}

static bool hasFrontEndOp(MlirStringRef source, const char *opStart) {
  for (size_t i = 0; i < COUNT_OF(FRONT_ENDS); ++i) {
    char phrase[32];
    snprintf(phrase, sizeof phrase, "%s%s.", opStart, FRONT_ENDS[i]);
    if (contains(source, phrase))
      return true;
  }
  return false;
}

bool usesFrontEndOps(MlirStringRef source) {
  if (source.length > FRONT_END_SEARCH_BYTES)
    source.length = FRONT_END_SEARCH_BYTES;
  return !isBytecode(source) && hasFrontEndOp(source, GENERIC_OP_START);
}

static bool isOldTosa(MlirStringRef source) {
  if (!contains(source, "tosa."))
    return false;
  for (size_t i = 0; i < COUNT_OF(OLD_TOSA); ++i)
    if (contains(source, OLD_TOSA[i]))
      return true;
  return false;
}

// Bytecode names its producer right after its magic number and version.
static bool isPortableStableHlo(MlirStringRef source) {
  enum { HEADER_BYTES = 64 };
  source.length = source.length < HEADER_BYTES ? source.length : HEADER_BYTES;
  return isBytecode(source) && contains(source, "StableHLO_v");
}

const char *explainParseFailure(MlirStringRef source) {
  if (isPortableStableHlo(source))
    return "this is VHLO bytecode, as jax.export writes it, which MLIR 22 cannot read. Convert it "
           "in Python: from jaxlib.mlir.dialects import stablehlo; from jax.interpreters import "
           "mlir; stablehlo.deserialize_portable_artifact(mlir.make_ir_context(), data)"
           ".operation.get_asm(print_generic_op_form=True)";
  if (isBytecode(source))
    return NULL;
  if (contains(source, "!torch.") || contains(source, CUSTOM_OP_START "torch."))
    return "this is the torch dialect, which Precast does not read. Lower it as you export it: "
           "torch_mlir.fx.export_and_import(model, *inputs, output_type=\"linalg-on-tensors\")";
  if (isOldTosa(source))
    return "this file is TOSA from before 1.0, which MLIR 22 cannot read; export the model "
           "again with a tool that writes TOSA 1.0, such as tools/precast-export";
  if (contains(source, CUSTOM_OP_START "stablehlo.") || contains(source, CUSTOM_OP_START "chlo.") ||
      contains(source, " stablehlo.return"))
    return "Precast reads StableHLO in generic form only. In JAX, print it with "
           "jax.jit(f).lower(x).compiler_ir().operation.get_asm(print_generic_op_form=True); for a "
           "file, run stablehlo-opt or iree-opt with --mlir-print-op-generic";
  if (hasFrontEndOp(source, CUSTOM_OP_START))
    return "Precast reads tf, tfl and onnx ops in generic form only; print it with the "
           "front end's own tool and --mlir-print-op-generic";
  return NULL;
}
