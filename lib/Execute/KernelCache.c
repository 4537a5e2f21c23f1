// Kernels that print alike are one. A batch of them is lowered in one module (Lowering/Lower.h) and
// compiled by one execution engine. Those in StableHLO first go through IREE, all in one call.
//
// A kernel that its batch left without code is tried again alone when it must run, so that the
// error is its own.
#include "Execute/KernelCache.h"

#include "Bridge/Engine.h"
#include "Execute/Lowering/Lower.h"
#include "Execute/Lowering/Speed/Speed.h"
#include "Execute/Lowering/StableHlo/HloKernel.h"
#include "Execute/Lowering/StableHlo/Iree.h"
#include "Execute/Ops.h"
#include "Execute/Runtime/Call.h"
#include "Support/Map.h"

#include <assert.h>
#include <stdio.h>

// LLVM's optimisation levels.
enum { UNOPTIMIZED = 0, OPTIMIZED = 2 };

typedef struct Kernel {
  MlirOperation function;
  KernelCode *code; // null until it is compiled
} Kernel;

struct KernelCache {
  MlirContext context;
  Runtime runtime;
  VECTOR(Kernel) kernels;
  Map kernelOfText;
  size_t firstNewKernel;
  VECTOR(MlirExecutionEngine) engines; // they own the kernels' code
};

KernelCache *kernelCacheCreate(MlirContext context) {
  KernelCache *cache = malloc(sizeof *cache);
  if (!cache)
    return NULL;
  *cache = (KernelCache){.context = context};
  loadKernelDialects(context);
  return cache;
}

void kernelCacheDestroy(KernelCache *cache) {
  if (!cache)
    return;
  FOR_EACH (Kernel, kernel, &cache->kernels)
    mlirOperationDestroy(kernel->function);
  FOR_EACH (MlirExecutionEngine, engine, &cache->engines)
    mlirExecutionEngineDestroy(*engine);
  VECTOR_FREE(&cache->kernels);
  VECTOR_FREE(&cache->engines);
  mapFree(&cache->kernelOfText);
  runtimeFree(&cache->runtime);
  free(cache);
}

// Adding.

// The function's text, interned so that its address can be a key. Null if memory ran out.
static const void *internText(MlirOperation function) {
  Text text = {0};
  appendGenericForm(&text, function);
  const void *key = NULL;
  if (!text.failed)
    key = stringAttr(mlirOperationGetContext(function), textString(&text)).ptr;
  textFree(&text);
  return key;
}

// Takes over the function, unless memory ran out.
static bool appendKernel(KernelCache *cache, const void *key, MlirOperation function) {
  int64_t index = (int64_t)cache->kernels.count;
  if (!VECTOR_PUSH(&cache->kernels, (Kernel){.function = function}))
    return false;
  if (!mapSet(&cache->kernelOfText, key, index)) {
    --cache->kernels.count;
    return false;
  }
  return true;
}

int64_t addKernel(KernelCache *cache, MlirOperation function, Error *error) {
  assert(mlirContextEqual(mlirOperationGetContext(function), cache->context));
  const void *key = internText(function);
  int64_t known = key ? mapGet(&cache->kernelOfText, key, NO_KERNEL) : NO_KERNEL;
  if (known != NO_KERNEL) {
    mlirOperationDestroy(function);
    return known;
  }
  if (!key || !appendKernel(cache, key, function)) {
    mlirOperationDestroy(function);
    outOfMemory(error);
    return NO_KERNEL;
  }
  return (int64_t)cache->kernels.count - 1;
}

// Compiling.

typedef struct Batch {
  MlirModule module;
  VECTOR(size_t) kernels; // those that are in the module
  Error *error;
} Batch;

typedef struct KernelName {
  char text[32];
} KernelName;

static KernelName kernelName(size_t index) {
  KernelName name;
  snprintf(name.text, sizeof name.text, "kernel%zu", index);
  return name;
}

// A kernel that fails is left out, and the batch goes on. `source` is its function, or what IREE
// made of that.
static void addToBatch(Batch *batch, size_t index, MlirOperation source) {
  MlirOperation function = lowerToLinalg(source, batch->error);
  if (!function.ptr)
    return;
  setFunctionName(function, kernelName(index).text);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(batch->module), function);
  if (!VECTOR_PUSH(&batch->kernels, index))
    outOfMemory(batch->error);
}

static bool needsIree(const Kernel *kernel) {
  return !kernel->code && holdsHloOp(kernel->function);
}

static void addThroughIree(KernelCache *cache, Batch *batch, size_t begin, size_t end) {
  // The functions, and then what becomes of them.
  MlirOperation *functions = calloc(2 * (end - begin) + 1, sizeof *functions);
  if (!functions) {
    outOfMemory(batch->error);
    return;
  }
  size_t count = 0;
  for (size_t i = begin; i < end; ++i)
    if (needsIree(&cache->kernels.items[i]))
      functions[count++] = cache->kernels.items[i].function;
  MlirOperation *lowered = functions + count;
  if (count)
    lowerWithIree(functions, count, lowered, batch->error);
  for (size_t i = begin; i < end; ++i) {
    if (!needsIree(&cache->kernels.items[i]))
      continue;
    if (lowered->ptr) {
      addToBatch(batch, i, *lowered);
      mlirOperationDestroy(*lowered);
    }
    ++lowered;
  }
  free(functions);
}

static void compileBatch(KernelCache *cache, const Batch *batch) {
  unsigned level = holdsLargeKernel(batch->module) ? OPTIMIZED : UNOPTIMIZED;
  if (!lowerToLlvm(batch->module, &cache->runtime, batch->error))
    return;
  // The engine gives no reason when it fails, whether it does so now or in a lookup.
  errorSet(batch->error, "LLVM cannot compile it");
  MlirExecutionEngine engine = bridgeCreateEngine(batch->module, level);
  if (!engine.ptr)
    return;
  if (!VECTOR_PUSH(&cache->engines, engine)) {
    mlirExecutionEngineDestroy(engine);
    outOfMemory(batch->error);
    return;
  }
  bindRuntime(engine);
  FOR_EACH (const size_t, index, &batch->kernels) {
    void *code = mlirExecutionEngineLookupPacked(engine, stringRef(kernelName(*index).text));
    cache->kernels.items[*index].code = (KernelCode *)code;
  }
}

// If a kernel in [begin, end) is still without code after this, the error has a cause.
static void compileKernels(KernelCache *cache, size_t begin, size_t end, Error *error) {
  Batch batch = {.module = mlirModuleCreateEmpty(mlirLocationUnknownGet(cache->context)),
                 .error = error};
  for (size_t i = begin; i < end; ++i) {
    const Kernel *kernel = &cache->kernels.items[i];
    if (!kernel->code && !needsIree(kernel))
      addToBatch(&batch, i, kernel->function);
  }
  addThroughIree(cache, &batch, begin, end);
  if (batch.kernels.count)
    compileBatch(cache, &batch);
  VECTOR_FREE(&batch.kernels);
  mlirModuleDestroy(batch.module);
}

void compileNewKernels(KernelCache *cache) {
  Error ignored;
  compileKernels(cache, cache->firstNewKernel, cache->kernels.count, &ignored);
  cache->firstNewKernel = cache->kernels.count;
}

bool compileKernel(KernelCache *cache, int64_t kernel, Error *error) {
  if (!cache->kernels.items[kernel].code)
    compileKernels(cache, (size_t)kernel, (size_t)kernel + 1, error);
  return cache->kernels.items[kernel].code != NULL;
}

// Running.

bool runCompiledKernel(KernelCache *cache, int64_t kernel, Compute *compute, const Tensor *inputs,
                       TensorList *results) {
  const Kernel *compiled = &cache->kernels.items[kernel];
  MlirType type = functionTypeOf(compiled->function);
  return callKernel(&cache->runtime, compute, compiled->code, type, inputs, results);
}
