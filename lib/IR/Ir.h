// Short forms for the ops, values and uses of the C API, and the way to create an op.
#ifndef PRECAST_IR_IR_H
#define PRECAST_IR_IR_H

#include "IR/Attributes.h"
#include "IR/Types.h"
#include "Support/Text.h"
#include "Support/Vector.h"

#define NO_OP ((MlirOperation){NULL})
#define NO_VALUE ((MlirValue){NULL})

// The loop's body must not remove or redirect the use.
#define FOR_EACH_USE(use, value)                                                                   \
  for (MlirOpOperand use = mlirValueGetFirstUse(value); use.ptr; use = mlirOpOperandGetNextUse(use))

// The loop's body must not remove the op.
#define FOR_EACH_OP_IN(op, block)                                                                  \
  for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr;                               \
       op = mlirOperationGetNextInBlock(op))

typedef VECTOR(MlirOperation) OpList;
typedef VECTOR(MlirValue) ValueList;

// Identifiers are interned with a terminating zero.
static inline const char *opName(MlirOperation op) {
  return mlirIdentifierStr(mlirOperationGetName(op)).data;
}

static inline int operandCount(MlirOperation op) { return (int)mlirOperationGetNumOperands(op); }
static inline int resultCount(MlirOperation op) { return (int)mlirOperationGetNumResults(op); }
static inline MlirValue operandOf(MlirOperation op, int i) {
  return mlirOperationGetOperand(op, i);
}
// The first result.
static inline MlirValue resultOf(MlirOperation op) { return mlirOperationGetResult(op, 0); }
static inline bool isUsed(MlirValue value) { return mlirValueGetFirstUse(value).ptr != NULL; }

// An op's results and then its operands, as one list.
static inline int touchedValueCount(MlirOperation op) { return resultCount(op) + operandCount(op); }
static inline MlirValue touchedValue(MlirOperation op, int index) {
  int results = resultCount(op);
  return index < results ? mlirOperationGetResult(op, index) : operandOf(op, index - results);
}

// False for a null op.
bool opIs(MlirOperation op, const char *name);
bool hasUsedResults(MlirOperation op);
// Null for a block argument.
MlirOperation definingOp(MlirValue value);
// Null if it has none.
MlirOperation firstUser(MlirValue value);
// Null unless the value has exactly one use.
MlirOpOperand onlyUse(MlirValue value);
// Null if the op has no such region, or the region no block.
MlirBlock entryBlock(MlirOperation op, int region);

// The block's last op, or null. MLIR's own function overlooks one of a dialect that it does not
// know.
MlirOperation terminatorOf(MlirBlock block);
// Appends the ops nested in `root`, in program order, parents first. False if memory ran out.
bool collectOps(MlirOperation root, OpList *ops);

typedef struct NamedAttr {
  const char *name; // null ends a list
  MlirAttribute value;
} NamedAttr;

// ATTRS({"axis", a}, {"values", b})
#define ATTRS(...) ((const NamedAttr[]){__VA_ARGS__, {NULL, {NULL}}})
// VALUES(a, b) stands for two arguments: the array and its length.
#define VALUES(...)                                                                                \
  (const MlirValue[]){__VA_ARGS__}, (int)(sizeof((MlirValue[]){__VA_ARGS__}) / sizeof(MlirValue))

// Creates an op that is in no block yet. `attributes` may be null, and so may a value in it.
MlirOperation createOp(const char *name, MlirLocation location, const MlirValue *operands,
                       int operandTotal, const MlirType *results, int resultTotal,
                       const NamedAttr *attributes);

// The same with `regionCount` regions, which have no block yet.
MlirOperation createOpWithRegions(const char *name, MlirLocation location,
                                  const ValueList *operands, const MlirType *results,
                                  int resultTotal, int regionCount);

// For an op with one result, outside a pass: no Graph is told.
void replaceAndDestroy(MlirOperation op, MlirValue replacement);

// An MlirStringCallback that appends to a Text.
void appendToText(MlirStringRef part, void *text);

// Without aliases or locations, so that equal ops print alike.
void appendGenericForm(Text *text, MlirOperation op);

// Both go to the context's diagnostic handlers.
PRINTF_LIKE(2) void emitError(MlirLocation location, const char *format, ...);
PRINTF_LIKE(2) void emitWarning(MlirLocation location, const char *format, ...);

#endif
