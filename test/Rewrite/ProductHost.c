// Runs a pipeline on standard input, with a dialect whose products have any number of batch and
// summed axes. No built-in table has such an op, but the rewrites must be right for one.
//
//   test-product-host PIPELINE
//
// test.product names its axes as einsum does, with {spec = "bik,bkj->bij"}. A test.opaque is a
// product too if it has a spec, and unknown if not, so its row depends on the op.
#include "Dialects/Dialect.h"
#include "Support/Checked.h"
#include "Support/File.h"
#include "precast/Precast.h"

#include "../Api/Printing.h"

#include <mlir-c/Dialect/Func.h>
#include <string.h>

// The place of the letter in the term that starts at `term`.
static int axisOf(const char *term, char letter) {
  size_t position = strcspn(term, (char[]){letter, ',', '-', '\0'});
  return term[position] == letter ? (int)position : NO_AXIS;
}

static bool describeProduct(const Query *query, Contraction *product) {
  const char *input = stringOr(query->op, "spec", "");
  const char *weight = strchr(input, ',') + 1;
  const char *result = strchr(input, '>') + 1;
  *product = plainProduct();
  product->symmetric = true;
  for (int code = 'a'; code <= 'z'; ++code) {
    char letter = (char)code;
    AxisLink link = {.input = axisOf(input, letter),
                     .weight = axisOf(weight, letter),
                     .result = axisOf(result, letter)};
    if (link.input != NO_AXIS && link.weight != NO_AXIS && link.result != NO_AXIS)
      addBatchAxis(product, link);
    else if (link.input != NO_AXIS && link.weight != NO_AXIS)
      addSummedAxis(product, link.input, link.weight);
    else if (link.input != NO_AXIS)
      addInputFreeAxis(product, link.input, link.result);
    else if (link.weight != NO_AXIS)
      addWeightFreeAxis(product, link.weight, link.result);
  }
  return true;
}

static const OpInfo *refineOpaque(MlirOperation op) {
  static const OpInfo PRODUCT = {
      .name = "test.opaque", .role = ROLE_MATMUL, .describeContraction = describeProduct};
  static const OpInfo UNKNOWN = {.name = "test.opaque", .role = ROLE_UNKNOWN};
  return hasAttr(op, "spec") ? &PRODUCT : &UNKNOWN;
}

static const OpInfo OPS[] = {
    {.name = "test.const", .role = ROLE_CONSTANT, .attr = "value"},
    {.name = "test.add", .role = ROLE_ELEMENTWISE, .op = OPERATOR_ADD},
    {.name = "test.mul", .role = ROLE_ELEMENTWISE, .op = OPERATOR_MULTIPLY},
    {.name = "test.product", .role = ROLE_MATMUL, .describeContraction = describeProduct},
    {.name = "test.opaque", .refine = refineOpaque},
};

static const Dialect TEST_DIALECT = {.name = "test", .ops = OPS, .opCount = COUNT_OF(OPS)};

static bool runPipeline(MlirModule module, const char *pipeline) {
  MlirPassManager manager = mlirPassManagerCreate(mlirModuleGetContext(module));
  MlirLogicalResult result = mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(manager),
                                                   stringRef(pipeline), print, stderr);
  if (mlirLogicalResultIsSuccess(result))
    result = mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module));
  mlirPassManagerDestroy(manager);
  return mlirLogicalResultIsSuccess(result);
}

int main(int argc, char **argv) {
  if (argc != 2 || !addDialect(&TEST_DIALECT))
    return EXIT_FAILURE;
  Error error;
  Buffer *input = fileRead("-", &error);
  if (!input)
    return EXIT_FAILURE;
  // MLIR's parser wants a zero after the text.
  Text source = {0};
  textAppend(&source, input->data, input->size);
  bufferRelease(input);

  precastRegisterPasses();
  MlirContext context = mlirContextCreate();
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__func__(), context);
  mlirContextSetAllowUnregisteredDialects(context, true);
  MlirModule module = mlirModuleCreateParse(context, stringRef(textString(&source)));
  bool success = module.ptr && runPipeline(module, argv[1]);
  if (success)
    mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);
  if (module.ptr)
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
  textFree(&source);
  return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
