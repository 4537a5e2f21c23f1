#include "Runner/Jit.h"

#include "Runner/Lower.h"
#include "Runner/Outline.h"
#include "Runner/TosaOps.h"
#include "Support/Checked.h"
#include "Support/Map.h"

#include <stdio.h>

// Optimising takes longer than running, for kernels whose tensors are all as small as this.
enum { SMALL_TENSOR = 4096, NONE = -1 };

typedef struct Kernel {
  MlirOperation function;
  KernelCode *code; // null until it is compiled
} Kernel;

// An op of the program.
typedef struct Site {
  ValueList inputs;
  int64_t kernel; // NONE if that depends on what the inputs hold at run time
} Site;

struct Jit {
  MlirContext context;
  Compute *compute;
  Runtime runtime;
  VECTOR(Kernel) kernels;
  Map kernelOfText;
  VECTOR(Site) sites;
  Map siteOfOp;
  VECTOR(MlirExecutionEngine) engines;
};

Jit *jitCreate(MlirContext context, Compute *compute) {
  Jit *jit = malloc(sizeof *jit);
  if (jit)
    *jit = (Jit){.context = context, .compute = compute};
  loadKernelDialects(context);
  return jit;
}

void jitDestroy(Jit *jit) {
  if (!jit)
    return;
  FOR_EACH (Kernel, kernel, &jit->kernels)
    mlirOperationDestroy(kernel->function);
  FOR_EACH (Site, site, &jit->sites)
    VECTOR_FREE(&site->inputs);
  FOR_EACH (MlirExecutionEngine, engine, &jit->engines)
    mlirExecutionEngineDestroy(*engine);
  VECTOR_FREE(&jit->kernels);
  VECTOR_FREE(&jit->sites);
  VECTOR_FREE(&jit->engines);
  mapFree(&jit->kernelOfText);
  mapFree(&jit->siteOfOp);
  free(jit);
}

static bool checkRunnable(MlirOperation op, const ValueList *inputs, Error *error) {
  static const char *const DIALECTS[] = {"tosa", "linalg", "arith", "math", "tensor",
                                         "scf",  "affine", "index", "ub",   "bufferization"};
  bool known = false;
  for (size_t i = 0; i < COUNT_OF(DIALECTS); ++i)
    known = known || inDialect(op, DIALECTS[i]);
  if (!known || opIs(op, "tosa.custom"))
    return FAIL(error, "the runner does not know what it computes");
  for (size_t i = 0; i < inputs->count + (size_t)resultCount(op); ++i) {
    bool isInput = i < inputs->count;
    MlirType type = mlirValueGetType(
        isInput ? inputs->items[i] : mlirOperationGetResult(op, (intptr_t)(i - inputs->count)));
    if (!runtimeDType(type) || (!isInput && isShapeType(type)))
      return FAIL(error, "the runner cannot compute with %s", typeText(type).text);
  }
  return true;
}

static Site *findSite(Jit *jit, MlirOperation op) {
  Error *error = &jit->compute->error;
  int64_t index = mapGet(&jit->siteOfOp, op.ptr, NONE);
  if (index != NONE)
    return &jit->sites.items[index];
  Site site = {.kernel = NONE};
  if (collectInputs(op, &site.inputs, error) && checkRunnable(op, &site.inputs, error) &&
      ((VECTOR_RESERVE(&jit->sites, jit->sites.count + 1) &&
        mapSet(&jit->siteOfOp, op.ptr, (int64_t)jit->sites.count)) ||
       outOfMemory(error))) {
    jit->sites.items[jit->sites.count] = site;
    return &jit->sites.items[jit->sites.count++];
  }
  VECTOR_FREE(&site.inputs);
  return NULL;
}

// The function's text, interned so that its address can be a key. Null if memory ran out.
static const void *identify(MlirOperation function) {
  Text text = {0};
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsUseLocalScope(flags);
  mlirOperationPrintWithFlags(function, flags, appendToText, &text);
  mlirOpPrintingFlagsDestroy(flags);
  const void *key =
      text.failed ? NULL : stringAttr(mlirOperationGetContext(function), textString(&text)).ptr;
  textFree(&text);
  return key;
}

static int64_t findKernel(Jit *jit, MlirOperation op, const Site *site, const Tensor *inputs) {
  MlirOperation function = outlineOp(jit->compute, op, &site->inputs, inputs);
  if (!function.ptr)
    return NONE;
  const void *key = identify(function);
  int64_t index = key ? mapGet(&jit->kernelOfText, key, NONE) : NONE;
  if (key && index == NONE && VECTOR_RESERVE(&jit->kernels, jit->kernels.count + 1) &&
      mapSet(&jit->kernelOfText, key, (int64_t)jit->kernels.count)) {
    jit->kernels.items[jit->kernels.count] = (Kernel){function};
    return (int64_t)jit->kernels.count++;
  }
  mlirOperationDestroy(function);
  if (index == NONE)
    outOfMemory(&jit->compute->error);
  return index;
}

// What is known of an input before the run. False if the kernel depends on more than that.
static bool foresee(MlirOperation op, const Site *site, size_t index, Tensor *tensor,
                    Error *error) {
  MlirValue value = site->inputs.items[index];
  if (isBuiltIn(op, &site->inputs, index))
    return isConstantOp(definingOp(value)) && readConstantOp(definingOp(value), tensor, error);
  return !inDialect(op, "tosa") ||
         (runtimeShape(mlirValueGetType(value), &tensor->shape) && tensorCount(tensor) >= 0);
}

void jitAnnounce(Jit *jit, MlirOperation op) {
  Error *error = &jit->compute->error;
  Site *site = findSite(jit, op);
  TensorList inputs = {0};
  bool foreseen = site != NULL;
  for (size_t i = 0; foreseen && i < site->inputs.count; ++i) {
    Tensor tensor = {0};
    foreseen = foresee(op, site, i, &tensor, error) && tensorListPush(&inputs, tensor, error);
  }
  if (foreseen)
    site->kernel = findKernel(jit, op, site, inputs.items);
  tensorListFree(&inputs);
}

static bool isSmall(MlirType type) {
  Shape shape;
  return shapeOf(type, &shape) && shapeCount(&shape) >= 0 && shapeCount(&shape) <= SMALL_TENSOR;
}

static bool isWorthOptimizing(const Kernel *kernel) {
  MlirType type = functionTypeOf(kernel->function);
  bool small = true;
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumInputs(type); ++i)
    small = small && isSmall(mlirFunctionTypeGetInput(type, i));
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumResults(type); ++i)
    small = small && isSmall(mlirFunctionTypeGetResult(type, i));
  return !small;
}

typedef struct KernelName {
  char text[32];
} KernelName;

static KernelName kernelName(size_t index) {
  KernelName name;
  snprintf(name.text, sizeof name.text, "kernel%zu", index);
  return name;
}

static bool addToModule(Jit *jit, size_t index, MlirModule module) {
  MlirOperation function = lowerToLinalg(jit->kernels.items[index].function, &jit->compute->error);
  if (!function.ptr)
    return false;
  setAttr(function, "sym_name", stringAttr(jit->context, kernelName(index).text));
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), function);
  return true;
}

static MlirExecutionEngine createEngine(Jit *jit, MlirModule module, bool optimize) {
  Error *error = &jit->compute->error;
  MlirExecutionEngine engine = {NULL};
  if (!lowerToLlvm(module, &jit->runtime, error) ||
      !(VECTOR_RESERVE(&jit->engines, jit->engines.count + 1) || outOfMemory(error)))
    return engine;
  engine = mlirExecutionEngineCreate(module, optimize ? 2 : 0, 0, NULL, false, false);
  if (engine.ptr) {
    jit->engines.items[jit->engines.count++] = engine;
    bindRuntime(engine);
  }
  errorSet(error, "LLVM cannot compile it");
  return engine;
}

// A kernel in [begin, end) that is still without code after this has left the cause in the error.
static void compile(Jit *jit, size_t begin, size_t end) {
  MlirModule module = mlirModuleCreateEmpty(mlirLocationUnknownGet(jit->context));
  VECTOR(size_t) added = {0};
  bool optimize = false;
  for (size_t i = begin; i < end; ++i)
    if (!jit->kernels.items[i].code && addToModule(jit, i, module) &&
        (VECTOR_PUSH(&added, i) || outOfMemory(&jit->compute->error)))
      optimize = optimize || isWorthOptimizing(&jit->kernels.items[i]);
  MlirExecutionEngine engine =
      added.count ? createEngine(jit, module, optimize) : (MlirExecutionEngine){NULL};
  for (size_t i = 0; engine.ptr && i < added.count; ++i)
    jit->kernels.items[added.items[i]].code = (KernelCode *)mlirExecutionEngineLookupPacked(
        engine, stringRef(kernelName(added.items[i]).text));
  VECTOR_FREE(&added);
  mlirModuleDestroy(module);
}

void jitCompileAnnounced(Jit *jit) { compile(jit, 0, jit->kernels.count); }

const ValueList *jitInputs(Jit *jit, MlirOperation op) {
  Site *site = findSite(jit, op);
  return site ? &site->inputs : NULL;
}

static bool convertResults(Compute *compute, MlirOperation op, TensorList *results) {
  for (int i = 0; i < resultCount(op); ++i) {
    DType dtype = runtimeDType(mlirValueGetType(mlirOperationGetResult(op, i)));
    Tensor converted;
    if (!convertDense(compute, &results->items[i], dtype, &converted))
      return false;
    tensorRelease(&results->items[i]);
    results->items[i] = converted;
  }
  return true;
}

// MLIR's message may be about an op that the user never wrote, so it gets the shapes too.
static bool failToCompile(const Site *site, const Tensor *inputs, Error *error) {
  Text shapes = {0};
  for (size_t i = 0; i < site->inputs.count; ++i)
    if (valueCount(site->inputs.items[i]) < 0 &&
        mlirTypeIsATensor(mlirValueGetType(site->inputs.items[i])))
      textAppendItem(&shapes, shapeText(&inputs[i].shape).text);
  Error cause = *error;
  if (shapes.length)
    errorSet(error, "with dynamic operands of shape %s: %s", shapes.data, cause.message);
  textFree(&shapes);
  return false;
}

bool jitRun(Jit *jit, MlirOperation op, const Tensor *inputs, TensorList *results) {
  Site *site = findSite(jit, op);
  if (!site || !checkOperandValues(op, inputs, &jit->compute->error))
    return false;
  int64_t index = site->kernel != NONE ? site->kernel : findKernel(jit, op, site, inputs);
  const Kernel *kernel = index == NONE ? NULL : &jit->kernels.items[index];
  if (kernel && !kernel->code)
    compile(jit, (size_t)index, (size_t)index + 1);
  if (!kernel || !kernel->code)
    return failToCompile(site, inputs, &jit->compute->error);
  return callKernel(&jit->runtime, jit->compute, kernel->code, functionTypeOf(kernel->function),
                    inputs, results) &&
         convertResults(jit->compute, op, results);
}
