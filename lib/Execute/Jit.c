// Each op of the program is a site, and is outlined into a kernel (Lowering/Outline.h).
//
// Most sites know their kernel before the run. A site whose kernel depends on shapes or values that
// appear at run time is outlined again on each visit, and compiled if that kernel is new.
#include "Execute/Jit.h"

#include "Execute/Lowering/Outline.h"
#include "Execute/Lowering/Runnable.h"
#include "Execute/Lowering/Tosa/TosaOps.h"
#include "Support/Map.h"

enum { NO_SITE = -1 };

typedef struct Site {
  ValueList inputs;
  int64_t kernel; // NO_KERNEL if that depends on what the inputs hold at run time
} Site;

struct Jit {
  KernelCache *kernels;
  Compute *compute;
  VECTOR(Site) sites;
  Map siteOfOp;
};

static Error *errorOf(Jit *jit) { return &jit->compute->error; }

Jit *jitCreate(KernelCache *kernels, Compute *compute) {
  Jit *jit = malloc(sizeof *jit);
  if (!jit)
    return NULL;
  *jit = (Jit){.kernels = kernels, .compute = compute};
  return jit;
}

void jitDestroy(Jit *jit) {
  if (!jit)
    return;
  FOR_EACH (Site, site, &jit->sites)
    VECTOR_FREE(&site->inputs);
  VECTOR_FREE(&jit->sites);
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
  int64_t index = mapGet(&jit->siteOfOp, op.ptr, NO_SITE);
  if (index != NO_SITE)
    return &jit->sites.items[index];
  Site site = {.kernel = NO_KERNEL};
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

// NO_KERNEL on failure.
static int64_t findOrAddKernel(Jit *jit, MlirOperation op, const Site *site, const Tensor *inputs) {
  MlirOperation function = outlineOp(jit->compute, op, &site->inputs, inputs);
  return function.ptr ? addKernel(jit->kernels, function, errorOf(jit)) : NO_KERNEL;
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

void jitCompileAnnounced(Jit *jit) { compileNewKernels(jit->kernels); }

// Running.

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
  int64_t kernel = site->kernel;
  if (kernel == NO_KERNEL)
    kernel = findOrAddKernel(jit, op, site, inputs);
  if (kernel == NO_KERNEL || !compileKernel(jit->kernels, kernel, errorOf(jit))) {
    if (!errorOf(jit)->fatal)
      mentionDynamicShapes(site, inputs, errorOf(jit));
    return false;
  }
  if (!runCompiledKernel(jit->kernels, kernel, jit->compute, inputs, results))
    return false;
  return convertResults(jit->compute, op, results);
}
