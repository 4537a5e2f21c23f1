// One table, with a row for each dialect that runs. Those that `compiles` leaves out are stepped
// through by the interpreter, or translated first.
#include "Execute/Lowering/Runnable.h"

#include "Execute/Lowering/StableHlo/HloEvaluators.h"
#include "Execute/Lowering/TmTensor.h"
#include "Execute/Lowering/Upstream.h"
#include "Support/Checked.h"

#include <string.h>

typedef struct RunnableDialect {
  const char *name;
  bool compiles;
  bool castsAndReshapesDirectly; // they mean just what ACTION_CAST and ACTION_RESHAPE do
  bool regionsUseOnlyOperands;
} RunnableDialect;

static const RunnableDialect RUNNABLE_DIALECTS[] = {
    {.name = "tosa", .compiles = true, .castsAndReshapesDirectly = true},
    {.name = "arith", .compiles = true},
    {.name = "linalg", .compiles = true, .regionsUseOnlyOperands = true},
    {.name = "math", .compiles = true},
    {.name = "tensor", .compiles = true},
    {.name = "scf", .compiles = true},
    {.name = "affine", .compiles = true},
    {.name = "index", .compiles = true},
    {.name = "ub", .compiles = true},
    {.name = "bufferization", .compiles = true},
    {.name = "stablehlo", .compiles = true},
    {.name = "chlo", .compiles = true},
    {.name = "tm_tensor"},
    {.name = "ml_program"},
    {.name = "func"},
    {.name = "cf"},
    {.name = "builtin"},
    {.name = "relay"}, // but for its constants, it is translated first
};

static const OpEvaluator *const EVALUATOR_TABLES[] = {HLO_SHAPE_EVALUATORS, HLO_INDEXING_EVALUATORS,
                                                      HLO_CALL_EVALUATORS, TM_TENSOR_EVALUATORS,
                                                      UPSTREAM_EVALUATORS};

// Only its author knows what it computes.
static const char OPAQUE_OP[] = "tosa.custom";

static bool hasDialectPrefix(const char *name, const char *dialect) {
  size_t length = strlen(dialect);
  return strncmp(name, dialect, length) == 0 && name[length] == '.';
}

bool inDialect(MlirOperation op, const char *dialect) {
  return hasDialectPrefix(opName(op), dialect);
}

// Null if the op's dialect does not run.
static const RunnableDialect *findRunnableDialect(MlirOperation op) {
  const char *name = opName(op);
  for (size_t i = 0; i < COUNT_OF(RUNNABLE_DIALECTS); ++i)
    if (hasDialectPrefix(name, RUNNABLE_DIALECTS[i].name))
      return &RUNNABLE_DIALECTS[i];
  return NULL;
}

bool inRunnableDialect(MlirOperation op) { return findRunnableDialect(op) != NULL; }

bool castsAndReshapesDirectly(MlirOperation op) {
  const RunnableDialect *dialect = findRunnableDialect(op);
  return dialect && dialect->castsAndReshapesDirectly;
}

const OpEvaluator *findEvaluator(MlirOperation op) {
  const char *name = opName(op);
  for (size_t i = 0; i < COUNT_OF(EVALUATOR_TABLES); ++i)
    for (const OpEvaluator *row = EVALUATOR_TABLES[i]; row->name; ++row)
      if (strcmp(row->name, name) == 0)
        return row;
  return NULL;
}

bool isForeignTerminator(MlirOperation op) {
  if (!opIs(op, "stablehlo.return") && !opIs(op, "tm_tensor.yield"))
    return false;
  return !mlirOperationGetNextInBlock(op).ptr &&
         !opIs(mlirOperationGetParentOperation(op), "func.func");
}

bool picksRegionByPosition(MlirOperation op) { return opIs(op, "stablehlo.case"); }

bool isComposite(MlirOperation op) { return opIs(op, "stablehlo.composite"); }

MlirAttribute decompositionOf(MlirOperation composite) {
  return getAttr(composite, "decomposition");
}

bool isCompilable(MlirOperation op) {
  if (isForeignTerminator(op))
    return true;
  const RunnableDialect *dialect = findRunnableDialect(op);
  return dialect && dialect->compiles && !opIs(op, OPAQUE_OP);
}

bool mayCaptureValues(MlirOperation op) {
  if (!mlirOperationGetNumRegions(op))
    return false;
  const RunnableDialect *dialect = findRunnableDialect(op);
  return !dialect || !dialect->regionsUseOnlyOperands;
}

// The C API has no test for this type. Its dialect is tested first, since printing is slow.
bool isShapeType(MlirType type) {
  MlirStringRef dialect = mlirDialectGetNamespace(mlirTypeGetDialect(type));
  return mlirStringRefEqual(dialect, stringRef("tosa")) &&
         strstr(typeText(type).text, "!tosa.shape<");
}
