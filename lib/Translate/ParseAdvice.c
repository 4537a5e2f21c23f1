// The advice goes by the first error: by its message, and by the code on the line that it names. So
// a comment, or a failure of another kind, is never blamed.
#include "Translate/ParseAdvice.h"

#include "IR/Diagnostics.h"
#include "Support/Checked.h"
#include "Support/Text.h"
#include "Translate/Bytecode.h"
#include "Translate/ModuleFile.h"
#include "Translate/Source.h"

#include <string.h>

static const char FILE_NAME[] = "<model>";

// Spellings that TOSA dropped before 1.0.
static const char *const OLD_TOSA[] = {"\"tosa.const\"() {value =",
                                       "\"tosa.const\"() <{value =",
                                       "new_shape =",
                                       "quantization_info",
                                       "tosa.fully_connected",
                                       "min_fp =",
                                       "{shift = "};

// Zero if the error names a place in another file.
static int lineOfFailure(const DiagnosticTrap *failure) {
  MlirLocation location = failure->location;
  if (!mlirLocationIsAFileLineColRange(location))
    return 0;
  MlirStringRef file = mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location));
  return mlirStringRefEqual(file, stringRef(FILE_NAME))
             ? mlirLocationFileLineColRangeGetStartLine(location)
             : 0;
}

static bool contains(MlirStringRef text, const char *phrase) {
  return memmem(text.data, text.length, phrase, strlen(phrase)) != NULL;
}

// Takes the first line off the text, and gives it without its comment.
static MlirStringRef takeCode(MlirStringRef *text) {
  const char *newline = memchr(text->data, '\n', text->length);
  size_t length = newline ? (size_t)(newline - text->data) + 1 : text->length;
  const char *comment = memmem(text->data, length, "//", 2);
  MlirStringRef code =
      mlirStringRefCreate(text->data, comment ? (size_t)(comment - text->data) : length);
  *text = mlirStringRefCreate(text->data + length, text->length - length);
  return code;
}

// A location or an attribute may hold any words, so the code keeps no string but an op's generic
// name, which a bracket follows.
static void appendWithoutStrings(Text *text, MlirStringRef code) {
  for (size_t at = 0; at < code.length;) {
    size_t end = at + 1;
    if (code.data[at] == '"') {
      while (end < code.length && code.data[end] != '"')
        end += code.data[end] == '\\' ? 2 : 1;
      end = (size_t)minInt((int64_t)end + 1, (int64_t)code.length);
    }
    bool namesOp =
        end < code.length && code.data[end] == '(' && (at == 0 || code.data[at - 1] != '(');
    if (code.data[at] != '"' || namesOp)
      textAppend(text, code.data + at, end - at);
    at = end;
  }
}

static MlirStringRef codeOnLine(MlirStringRef text, int line) {
  MlirStringRef code = mlirStringRefCreate("", 0);
  for (int i = 0; i < line; ++i)
    code = takeCode(&text);
  return code;
}

static bool hasOldTosa(MlirStringRef text) {
  while (text.length) {
    MlirStringRef code = takeCode(&text);
    for (size_t i = 0; i < COUNT_OF(OLD_TOSA); ++i)
      if (contains(code, "tosa.") && contains(code, OLD_TOSA[i]))
        return true;
  }
  return false;
}

static const char *adviseOnBytecode(MlirStringRef bytecode) {
  if (contains(producerOfBytecode(bytecode), "StableHLO_v"))
    return "this is VHLO bytecode, as jax.export writes it, which MLIR 22 cannot read. Convert it "
           "in Python: from jaxlib.mlir.dialects import stablehlo; from jax.interpreters import "
           "mlir; stablehlo.deserialize_portable_artifact(mlir.make_ir_context(), data)"
           ".operation.get_asm(print_generic_op_form=True)";
  bool isOfOtherMlir = contains(producerOfBytecode(bytecode), "git");
  return isOfOtherMlir ? "this bytecode is from another version of MLIR; print the model as text, "
                         "with --mlir-print-op-generic or get_asm(print_generic_op_form=True)"
                       : NULL;
}

static const char *adviseOnCode(MlirStringRef text, MlirStringRef code, MlirStringRef message) {
  if (contains(code, "!torch.") || contains(code, " torch.") || contains(code, "\"torch."))
    return "this is the torch dialect, which Precast does not read. Lower it as you export it: "
           "torch_mlir.fx.export_and_import(model, *inputs, output_type=\"linalg-on-tensors\")";
  if ((contains(code, "tosa.") || contains(message, "tosa.")) && hasOldTosa(text))
    return "this file is TOSA from before 1.0, which MLIR 22 cannot read; export the model "
           "again with a tool that writes TOSA 1.0, such as tools/precast-export";
  if (contains(code, " tm_tensor."))
    return "Precast reads torch-mlir's tm_tensor ops in generic form only. Print the exported "
           "module with module.operation.get_asm(print_generic_op_form=True)";
  if (contains(code, " stablehlo.") || contains(code, " chlo."))
    return "Precast reads StableHLO in generic form only. In JAX, print it with "
           "jax.jit(f).lower(x).compiler_ir().operation.get_asm(print_generic_op_form=True); for a "
           "file, run stablehlo-opt or iree-opt with --mlir-print-op-generic";
  if (hasFrontEndOp(code, ' '))
    return "Precast reads tf, tfl and onnx ops in generic form only; print it with the "
           "front end's own tool and --mlir-print-op-generic";
  if (contains(message, "does not reference a valid function") && usesFrontEndOps(text))
    return "MLIR 22 finds no function from within a reduction, a sort or a scatter of a dialect "
           "that it does not know. Inline such calls first: iree-opt --inline "
           "--mlir-print-op-generic";
  return NULL;
}

static const char *adviseOnText(MlirStringRef text, const DiagnosticTrap *failure) {
  Text code = {0};
  appendWithoutStrings(&code, codeOnLine(text, lineOfFailure(failure)));
  const char *advice =
      adviseOnCode(text, stringRef(textString(&code)), stringRef(textString(&failure->firstError)));
  textFree(&code);
  return advice;
}

const char *explainParseFailure(MlirContext context, MlirStringRef source) {
  DiagnosticTrap failure;
  setTrap(&failure, context);
  MlirModule module = parseModule(context, FILE_NAME, source);
  const char *advice = NULL;
  if (module.ptr)
    mlirModuleDestroy(module);
  else
    advice = isBytecode(source) ? adviseOnBytecode(source) : adviseOnText(source, &failure);
  removeTrap(&failure);
  return advice;
}
