// Thin wrappers. A handle of the C API is a struct of one pointer, so null is tested as `.ptr`.
#include "IR/Ir.h"

#include "Bridge/Bridge.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool opIs(MlirOperation op, const char *name) { return op.ptr && strcmp(opName(op), name) == 0; }

bool hasUsedResults(MlirOperation op) {
  for (int i = 0; i < resultCount(op); ++i)
    if (isUsed(mlirOperationGetResult(op, i)))
      return true;
  return false;
}

MlirOperation definingOp(MlirValue value) {
  return mlirValueIsAOpResult(value) ? mlirOpResultGetOwner(value) : NO_OP;
}

MlirOperation firstUser(MlirValue value) {
  MlirOpOperand use = mlirValueGetFirstUse(value);
  return use.ptr ? mlirOpOperandGetOwner(use) : NO_OP;
}

MlirOpOperand onlyUse(MlirValue value) {
  MlirOpOperand use = mlirValueGetFirstUse(value);
  bool isOnly = use.ptr && !mlirOpOperandGetNextUse(use).ptr;
  return isOnly ? use : (MlirOpOperand){NULL};
}

MlirBlock entryBlock(MlirOperation op, int region) {
  if (region >= mlirOperationGetNumRegions(op))
    return (MlirBlock){NULL};
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, region));
}

MlirOperation terminatorOf(MlirBlock block) {
  MlirOperation last = mlirBlockGetTerminator(block);
  if (last.ptr)
    return last;
  FOR_EACH_OP_IN (op, block)
    last = op;
  return last;
}

typedef struct Collector {
  MlirOperation root;
  OpList *ops;
  bool failed;
} Collector;

static MlirWalkResult collect(MlirOperation op, void *opaque) {
  Collector *collector = opaque;
  if (op.ptr == collector->root.ptr)
    return MlirWalkResultAdvance;
  if (!VECTOR_PUSH(collector->ops, op)) {
    collector->failed = true;
    return MlirWalkResultInterrupt;
  }
  return MlirWalkResultAdvance;
}

bool collectOps(MlirOperation root, OpList *ops) {
  Collector collector = {.root = root, .ops = ops};
  mlirOperationWalk(root, collect, &collector, MlirWalkPreOrder);
  return !collector.failed;
}

MlirOperation createOp(const char *name, MlirLocation location, const MlirValue *operands,
                       int operandTotal, const MlirType *results, int resultTotal,
                       const NamedAttr *attributes) {
  MlirOperationState state = mlirOperationStateGet(stringRef(name), location);
  if (operandTotal)
    mlirOperationStateAddOperands(&state, operandTotal, operands);
  if (resultTotal)
    mlirOperationStateAddResults(&state, resultTotal, results);
  MlirOperation op = mlirOperationCreate(&state);
  for (const NamedAttr *attr = attributes; attr && attr->name; ++attr)
    if (attr->value.ptr)
      setAttr(op, attr->name, attr->value);
  return op;
}

MlirOperation createOpWithRegions(const char *name, MlirLocation location,
                                  const ValueList *operands, const MlirType *results,
                                  int resultTotal, int regionCount) {
  MlirOperationState state = mlirOperationStateGet(stringRef(name), location);
  if (operands->count)
    mlirOperationStateAddOperands(&state, (intptr_t)operands->count, operands->items);
  if (resultTotal)
    mlirOperationStateAddResults(&state, resultTotal, results);
  for (int i = 0; i < regionCount; ++i) {
    MlirRegion region = mlirRegionCreate();
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
  }
  return mlirOperationCreate(&state);
}

void replaceAndDestroy(MlirOperation op, MlirValue replacement) {
  mlirValueReplaceAllUsesOfWith(resultOf(op), replacement);
  mlirOperationDestroy(op);
}

void appendToText(MlirStringRef part, void *text) { textAppend(text, part.data, part.length); }

void appendGenericForm(Text *text, MlirOperation op) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsUseLocalScope(flags);
  mlirOperationPrintWithFlags(op, flags, appendToText, text);
  mlirOpPrintingFlagsDestroy(flags);
}

static void emit(MlirDiagnosticSeverity severity, MlirLocation location, const char *format,
                 va_list arguments) {
  // Room for an Error's message, and as much again around it.
  char message[2 * sizeof(Error)];
  vsnprintf(message, sizeof message, format, arguments);
  bridgeEmit(severity, location, message);
}

void emitError(MlirLocation location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(MlirDiagnosticError, location, format, arguments);
  va_end(arguments);
}

void emitWarning(MlirLocation location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(MlirDiagnosticWarning, location, format, arguments);
  va_end(arguments);
}
