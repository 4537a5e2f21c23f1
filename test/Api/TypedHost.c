// A host whose dialect is retyped too.
//
//   test-typed-host FILE OPTIONS   prints the module after the pipeline, and its diagnostics
//   test-typed-host                prints what each wrong table reports
#include "Printing.h"
#include "precast/HostOps.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Dialect/Func.h>
#include <stdio.h>

#define TEXT mlirStringRefCreateFromCString

// Both pass an attribute on unchecked, so that a test can make the host say anything.
static const char *describeProduct(MlirOperation op) {
  MlirAttribute formula = mlirOperationGetAttributeByName(op, TEXT("formula"));
  return formula.ptr ? mlirStringAttrGetValue(formula).data : NULL;
}

static bool describeReduction(MlirOperation op, uint32_t *axes) {
  *axes = (uint32_t)mlirIntegerAttrGetValueInt(mlirOperationGetAttributeByName(op, TEXT("axes")));
  return true;
}

// It has no cast to bf16.
static MlirOperation createCast(MlirLocation location, MlirValue value, MlirType type) {
  if (mlirTypeIsABF16(mlirShapedTypeGetElementType(type)))
    return (MlirOperation){NULL};
  MlirOperationState state = mlirOperationStateGet(TEXT("my.cast"), location);
  mlirOperationStateAddOperands(&state, 1, &value);
  mlirOperationStateAddResults(&state, 1, &type);
  return mlirOperationCreate(&state);
}

#define FLOATS (PRECAST_TYPE_F16 | PRECAST_TYPE_BF16 | PRECAST_TYPE_F32)
#define OP(name_, role_, ports_)                                                                   \
  .op = {.name = (name_), .role = PRECAST_ROLE_##role_}, .ports = (ports_), .types = FLOATS
#define FUNCTION(name_, function_)                                                                 \
  OP(name_, ELEMENTWISE, "T:T"), .function = PRECAST_FUNCTION_##function_

static const PrecastTypedOp OPS[] = {
    {.op = {.name = "my.const", .role = PRECAST_ROLE_CONSTANT, .attribute = "data"}},
    {OP("my.cast", CAST, "T:T")},
    {OP("my.product", PRODUCT, "T:A"), .describeProduct = describeProduct},
    {OP("my.dense", PRODUCT, "T:T"), .accumulator = "sum", .describeProduct = describeProduct},
    {OP("my.sum", REDUCTION, "T:T"), .function = PRECAST_FUNCTION_ADD,
     .describeReduction = describeReduction},
    {OP("my.reshape", RESHAPE, "T:T")},
    {OP("my.gather", MOVE, "TI:T")},
    {FUNCTION("my.add", ADD)},
    {FUNCTION("my.mul", MULTIPLY)},
    {FUNCTION("my.relu", RELU)},
    {FUNCTION("my.rsqrt", RSQRT)},
    {FUNCTION("my.mish", OTHER)},
    {.op = {.name = "my.tanh", .role = PRECAST_ROLE_ELEMENTWISE},
     .ports = "T:T",
     .types = PRECAST_TYPE_F32,
     .function = PRECAST_FUNCTION_TANH},
};

static void describeWrongTables(void) {
  static const PrecastTypedOp WRONG[] = {
      {OP("bad.ports", ELEMENTWISE, "TT")},
      {OP("bad.sum", ELEMENTWISE, "T:A")},
      {.op = {.name = "bad.types", .role = PRECAST_ROLE_CAST}, .ports = "T:T"},
      {OP("bad.product", PRODUCT, "T:T")},
      {OP("bad.reduction", REDUCTION, "T:T"), .function = PRECAST_FUNCTION_EXP},
  };
  for (size_t i = 0; i < sizeof WRONG / sizeof *WRONG; ++i)
    precastDescribeTypedOps(&WRONG[i], 1, NULL, report, NULL);
  precastDescribeOps(&WRONG[0].op, 1, report, NULL);
}

static bool optimize(MlirContext context, const char *path, const char *options) {
  MlirModule module = mlirModuleCreateParseFromFile(context, TEXT(path));
  if (!module.ptr)
    return false;
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirLogicalResult result =
      precastAddPipeline(mlirPassManagerGetAsOpPassManager(manager), options, report, NULL);
  if (mlirLogicalResultIsSuccess(result))
    result = mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module));
  mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  return mlirLogicalResultIsSuccess(result);
}

int main(int argc, char **argv) {
  if (argc < 3) {
    describeWrongTables();
    return 0;
  }
  precastDescribeTypedOps(OPS, sizeof OPS / sizeof *OPS, createCast, report, NULL);
  MlirContext context = mlirContextCreate();
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__func__(), context);
  mlirContextAttachDiagnosticHandler(context, printDiagnostic, stderr, NULL);
  bool success = optimize(context, argv[1], argv[2]);
  mlirContextDestroy(context);
  return success ? 0 : 1;
}
