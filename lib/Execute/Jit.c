// Each op of the program is a site. A site is outlined into a kernel (Lowering/Outline.h), and
// kernels that print alike are one. A batch of kernels is lowered in one module (Lowering/Lower.h)
// and compiled by one execution engine. Those in StableHLO first go through IREE, all in one call.
//
// Most sites know their kernel before the run, and are compiled in the first batch. A site whose
// kernel depends on shapes or values that appear at run time is outlined again on each visit, and
// compiled if that kernel is new. A kernel that the first batch left without code is tried again
// alone when it runs, so that the error is its own.
#include "Execute/Jit.h"

#include "Bridge/Engine.h"
#include "Execute/Lowering/Lower.h"
#include "Execute/Lowering/Outline.h"
#include "Execute/Lowering/StableHlo/HloKernel.h"
#include "Execute/Lowering/StableHlo/Iree.h"
#include "Execute/Lowering/Tosa/TosaOps.h"
#include "Execute/Ops.h"
#include "Execute/Runtime/Call.h"
#include "Support/Map.h"

#include <stdio.h>

// Optimising takes longer than running, for kernels whose tensors are all as small as this.
enum { SMALL_TENSOR = 4096 };
// LLVM's optimisation levels.
enum { UNOPTIMIZED = 0, OPTIMIZED = 2 };
// As the index of a kernel or a site.
enum { NONE = -1 };

typedef struct Kernel {
  MlirOperation function;
  KernelCode *code; // null until it is compiled
} Kernel;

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
  VECTOR(MlirExecutionEngine) engines; // they own the kernels' code
};

static Error *errorOf(Jit *jit) { return &jit->compute->error; }

Jit *jitCreate(MlirContext context, Compute *compute) {
  Jit *jit = malloc(sizeof *jit);
  if (!jit)
    return NULL;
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

// Sites.

static bool checkRunnable(MlirOperation op, const ValueList *inputs, Error *error) {
  if (!isCompilable(op))
    return FAIL(error, "the runner does not know what it computes");
  FOR_EACH (const MlirValue, input, inputs) {
    MlirType type = mlirValueGetType(*input);
    if (!runtimeDType(type))
      return refuseType(type, error);
  }
  return checkResultTypes(op, error);
}

static bool addSite(Jit *jit, MlirOperation op, Site site) {
  int64_t index = (int64_t)jit->sites.count;
  if (!VECTOR_PUSH(&jit->sites, site))
    return outOfMemory(errorOf(jit));
  if (!mapSet(&jit->siteOfOp, op.ptr, index)) {
    --jit->sites.count;
    return outOfMemory(errorOf(jit));
  }
  return true;
}

// Null on failure.
static Site *findOrAddSite(Jit *jit, MlirOperation op) {
  int64_t index = mapGet(&jit->siteOfOp, op.ptr, NONE);
  if (index != NONE)
    return &jit->sites.items[index];
  Site site = {.kernel = NONE};
  bool ok = collectKernelInputs(op, &site.inputs, errorOf(jit));
  if (ok)
    ok = checkRunnable(op, &site.inputs, errorOf(jit));
  if (ok)
    ok = addSite(jit, op, site);
  if (!ok) {
    VECTOR_FREE(&site.inputs);
    return NULL;
  }
  return &jit->sites.items[jit->sites.count - 1];
}

const ValueList *jitInputs(Jit *jit, MlirOperation op) {
  Site *site = findOrAddSite(jit, op);
  return site ? &site->inputs : NULL;
}

// Kernels.

// The function's text, interned so that its address can be a key. Null if memory ran out.
static const void *internText(MlirOperation function) {
  Text text = {0};
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsUseLocalScope(flags);
  mlirOperationPrintWithFlags(function, flags, appendToText, &text);
  mlirOpPrintingFlagsDestroy(flags);
  const void *key = NULL;
  if (!text.failed)
    key = stringAttr(mlirOperationGetContext(function), textString(&text)).ptr;
  textFree(&text);
  return key;
}

// Takes over the function, unless memory ran out.
static bool addKernel(Jit *jit, const void *key, MlirOperation function) {
  int64_t index = (int64_t)jit->kernels.count;
  if (!VECTOR_PUSH(&jit->kernels, (Kernel){.function = function}))
    return false;
  if (!mapSet(&jit->kernelOfText, key, index)) {
    --jit->kernels.count;
    return false;
  }
  return true;
}

// NONE on failure.
static int64_t findOrAddKernel(Jit *jit, MlirOperation op, const Site *site, const Tensor *inputs) {
  MlirOperation function = outlineOp(jit->compute, op, &site->inputs, inputs);
  if (!function.ptr)
    return NONE;
  const void *key = internText(function);
  int64_t known = key ? mapGet(&jit->kernelOfText, key, NONE) : NONE;
  if (known != NONE) {
    mlirOperationDestroy(function);
    return known;
  }
  if (!key || !addKernel(jit, key, function)) {
    mlirOperationDestroy(function);
    outOfMemory(errorOf(jit));
    return NONE;
  }
  return (int64_t)jit->kernels.count - 1;
}

void jitAnnounce(Jit *jit, MlirOperation op) {
  Site *site = findOrAddSite(jit, op);
  if (!site)
    return;
  TensorList inputs = {0};
  if (foreseeKernelInputs(op, &site->inputs, &inputs, errorOf(jit)))
    site->kernel = findOrAddKernel(jit, op, site, inputs.items);
  tensorListFree(&inputs);
}

// Compiling.

typedef struct Batch {
  MlirModule module;
  VECTOR(size_t) kernels; // those that are in the module
  bool worthOptimizing;
} Batch;

typedef struct KernelName {
  char text[32];
} KernelName;

static KernelName kernelName(size_t index) {
  KernelName name;
  snprintf(name.text, sizeof name.text, "kernel%zu", index);
  return name;
}

static bool isSmall(MlirType type) {
  Shape shape;
  if (!shapeOf(type, &shape))
    return false;
  return shapeCount(&shape) >= 0 && shapeCount(&shape) <= SMALL_TENSOR;
}

static bool isWorthOptimizing(const Kernel *kernel) {
  MlirType type = functionTypeOf(kernel->function);
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumInputs(type); ++i)
    if (!isSmall(mlirFunctionTypeGetInput(type, i)))
      return true;
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumResults(type); ++i)
    if (!isSmall(mlirFunctionTypeGetResult(type, i)))
      return true;
  return false;
}

// A kernel that fails is left out, and the batch goes on. `source` is its function, or what IREE
// made of that.
static void addToBatch(Jit *jit, Batch *batch, size_t index, MlirOperation source) {
  const Kernel *kernel = &jit->kernels.items[index];
  MlirOperation function = lowerToLinalg(source, errorOf(jit));
  if (!function.ptr)
    return;
  setFunctionName(function, kernelName(index).text);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(batch->module), function);
  if (!VECTOR_PUSH(&batch->kernels, index)) {
    outOfMemory(errorOf(jit));
    return;
  }
  if (isWorthOptimizing(kernel))
    batch->worthOptimizing = true;
}

static bool needsIree(const Kernel *kernel) {
  return !kernel->code && holdsHloOp(kernel->function);
}

static void addThroughIree(Jit *jit, Batch *batch, size_t begin, size_t end) {
  // The functions, and then what becomes of them.
  MlirOperation *functions = calloc(2 * (end - begin) + 1, sizeof *functions);
  if (!functions) {
    outOfMemory(errorOf(jit));
    return;
  }
  size_t count = 0;
  for (size_t i = begin; i < end; ++i)
    if (needsIree(&jit->kernels.items[i]))
      functions[count++] = jit->kernels.items[i].function;
  MlirOperation *lowered = functions + count;
  if (count)
    lowerWithIree(functions, count, lowered, errorOf(jit));
  for (size_t i = begin; i < end; ++i) {
    if (!needsIree(&jit->kernels.items[i]))
      continue;
    if (lowered->ptr) {
      addToBatch(jit, batch, i, *lowered);
      mlirOperationDestroy(*lowered);
    }
    ++lowered;
  }
  free(functions);
}

static void compileBatch(Jit *jit, const Batch *batch) {
  if (!lowerToLlvm(batch->module, &jit->runtime, errorOf(jit)))
    return;
  // The engine gives no reason when it fails, whether it does so now or in a lookup.
  errorSet(errorOf(jit), "LLVM cannot compile it");
  MlirExecutionEngine engine =
      bridgeCreateEngine(batch->module, batch->worthOptimizing ? OPTIMIZED : UNOPTIMIZED);
  if (!engine.ptr)
    return;
  if (!VECTOR_PUSH(&jit->engines, engine)) {
    mlirExecutionEngineDestroy(engine);
    outOfMemory(errorOf(jit));
    return;
  }
  bindRuntime(engine);
  FOR_EACH (const size_t, index, &batch->kernels) {
    void *code = mlirExecutionEngineLookupPacked(engine, stringRef(kernelName(*index).text));
    jit->kernels.items[*index].code = (KernelCode *)code;
  }
}

// If a kernel in [begin, end) is still without code after this, the error has a cause.
static void compileKernels(Jit *jit, size_t begin, size_t end) {
  Batch batch = {.module = mlirModuleCreateEmpty(mlirLocationUnknownGet(jit->context))};
  for (size_t i = begin; i < end; ++i) {
    const Kernel *kernel = &jit->kernels.items[i];
    if (!kernel->code && !needsIree(kernel))
      addToBatch(jit, &batch, i, kernel->function);
  }
  addThroughIree(jit, &batch, begin, end);
  if (batch.kernels.count)
    compileBatch(jit, &batch);
  VECTOR_FREE(&batch.kernels);
  mlirModuleDestroy(batch.module);
}

void jitCompileAnnounced(Jit *jit) { compileKernels(jit, 0, jit->kernels.count); }

// Running.

// Null on failure.
static const Kernel *compiledKernelFor(Jit *jit, MlirOperation op, const Site *site,
                                       const Tensor *inputs) {
  int64_t index = site->kernel;
  if (index == NONE)
    index = findOrAddKernel(jit, op, site, inputs);
  if (index == NONE)
    return NULL;
  const Kernel *kernel = &jit->kernels.items[index];
  if (!kernel->code)
    compileKernels(jit, (size_t)index, (size_t)index + 1);
  return kernel->code ? kernel : NULL;
}

// MLIR's message may be about an op that the user never wrote, so it gets the shapes too.
static void mentionDynamicShapes(const Site *site, const Tensor *inputs, Error *error) {
  Text shapes = {0};
  for (size_t i = 0; i < site->inputs.count; ++i) {
    MlirValue input = site->inputs.items[i];
    if (mlirTypeIsATensor(mlirValueGetType(input)) && valueCount(input) < 0)
      textAppendItem(&shapes, shapeText(&inputs[i].shape).text);
  }
  if (shapes.length)
    errorSet(error, "with dynamic operands of shape %s: %s", shapes.data, error->message);
  textFree(&shapes);
}

// A kernel may compute in other types than those of its op.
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

bool jitRun(Jit *jit, MlirOperation op, const Tensor *inputs, TensorList *results) {
  const Site *site = findOrAddSite(jit, op);
  if (!site)
    return false;
  if (!checkTosaOperands(op, inputs, errorOf(jit)))
    return false;
  const Kernel *kernel = compiledKernelFor(jit, op, site, inputs);
  if (!kernel) {
    if (!errorOf(jit)->fatal)
      mentionDynamicShapes(site, inputs, errorOf(jit));
    return false;
  }
  MlirType type = functionTypeOf(kernel->function);
  if (!callKernel(&jit->runtime, jit->compute, kernel->code, type, inputs, results))
    return false;
  return convertResults(jit->compute, op, results);
}
