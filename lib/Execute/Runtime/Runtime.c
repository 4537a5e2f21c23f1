// The runtime has two halves. DECLARATIONS, in MLIR, joins each module of kernels; it has the
// Runtime's address as a constant, so that no global is needed. It calls the C functions below,
// which `bindRuntime` gives to the engine by name.
//
// A kernel fails by a longjmp to Call.c. That leaks nothing, since kernels never free: the runtime
// lists what they allocate.
#include "Execute/Runtime/Runtime.h"

#include "Execute/Quiet.h"
#include "Execute/Runtime/Memref.h"
#include "Execute/Runtime/Product.h"
#include "Execute/Runtime/VectorFunctions.h"
#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <inttypes.h>
#include <string.h>

// The alias #runtime is written before it.
static const char DECLARATIONS[] =
    "llvm.func @precast_allocate(i64, i64) -> (!llvm.ptr {llvm.noalias})\n"
    "llvm.func @precast_fail(i64, i64) attributes {passthrough = [\"noreturn\"]}\n"
    "func.func private @" RUNTIME_DECODE "(i64, i64) -> f64\n"
    "func.func private @" RUNTIME_ENCODE "(f64, i64) -> i64\n"
    "llvm.func @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr {\n"
    "  %runtime = llvm.mlir.constant(#runtime) : i64\n"
    "  %data = llvm.call @precast_allocate(%runtime, %size) : (i64, i64) -> !llvm.ptr\n"
    "  llvm.return %data : !llvm.ptr\n"
    "}\n"
    "func.func private @" RUNTIME_CHECK "(%holds: i1, %message: i64) {\n"
    "  cf.cond_br %holds, ^passed, ^failed\n"
    "^passed:\n"
    "  return\n"
    "^failed:\n"
    "  %runtime = llvm.mlir.constant(#runtime) : i64\n"
    "  llvm.call @precast_fail(%runtime, %message) : (i64, i64) -> ()\n"
    "  llvm.unreachable\n"
    "}\n";

// Most powers are the squares of a norm, but a kernel learns its exponent only as it runs.
static const char POWER[] =
    "func.func private @" RUNTIME_POWER "(%base: f32, %exponent: f32) -> f32 {\n"
    "  %two = arith.constant 2.0 : f32\n"
    "  %squares = arith.cmpf oeq, %exponent, %two : f32\n"
    "  cf.cond_br %squares, ^square, ^other\n"
    "^square:\n"
    "  %square = arith.mulf %base, %base : f32\n"
    "  return %square : f32\n"
    "^other:\n"
    "  %power = math.powf %base, %exponent : f32\n"
    "  return %power : f32\n"
    "}\n";

// Declares a function that takes a request, with the name of the C function behind it.
#define REQUEST_FORMAT                                                                             \
  "func.func private @%1$s_in(i64, index)\n"                                                       \
  "func.func private @%1$s(%%request: index) {\n"                                                  \
  "  %%runtime = llvm.mlir.constant(#runtime) : i64\n"                                             \
  "  call @%1$s_in(%%runtime, %%request) : (i64, index) -> ()\n"                                   \
  "  return\n"                                                                                     \
  "}\n"

void runtimeFree(Runtime *runtime) {
  bufferPoolFree(&runtime->pool);
  free(runtime->zeros);
}

static _Noreturn void fail(Runtime *runtime, const char *message) {
  errorSet(&runtime->compute->error, "%s", message);
  longjmp(runtime->escape, 1);
}

static void *allocate(Runtime *runtime, size_t size) {
  Buffer *buffer = bufferPoolTake(&runtime->pool, size, &runtime->compute->error);
  if (!buffer)
    longjmp(runtime->escape, 1);
  if (!VECTOR_PUSH(&runtime->buffers, buffer)) {
    bufferRelease(buffer);
    fail(runtime, "out of memory");
  }
  return buffer->data;
}

static void multiply(Runtime *runtime, const StridedNest *nest) {
  if (!runProduct(runtime->compute, nest))
    longjmp(runtime->escape, 1);
}

static void transpose(Runtime *runtime, const StridedNest *nest) {
  runTransposition(runtime->compute->pool, nest);
}

static void split(Runtime *runtime, SplitNest *nest) { runSplitNest(runtime->compute->pool, nest); }

static double decode(uint64_t bits, int64_t dtype) {
  double value;
  loadReals((DType)dtype, &bits, &value, 1);
  return value;
}

static uint64_t encode(double value, int64_t dtype) {
  uint64_t bits = 0;
  storeReals((DType)dtype, &bits, &value, 1);
  return bits;
}

// LLVM expects a bf16 in the low bits of the register that returns a float.
static float doubleToBf16(double value) {
  uint32_t bits = (uint32_t)encode(value, DTYPE_BF16);
  float carrier;
  memcpy(&carrier, &bits, sizeof carrier);
  return carrier;
}

static float floatToBf16(float value) { return doubleToBf16(value); }

typedef struct UnrankedMemref {
  int64_t rank;
  const Memref *memref;
} UnrankedMemref;

static void copyMemref(int64_t elementSize, const UnrankedMemref *source,
                       const UnrankedMemref *target) {
  memrefCopyElements(source->memref, target->memref, source->rank, elementSize);
}

bool declareRuntime(const Runtime *runtime, MlirModule module, bool forLargeKernels, Error *error) {
  Text text = {0};
  textFormat(&text, "#runtime = %" PRIdPTR " : i64\n%s", (intptr_t)runtime, DECLARATIONS);
  if (forLargeKernels) {
    textFormat(&text, REQUEST_FORMAT, RUNTIME_MULTIPLY);
    textFormat(&text, REQUEST_FORMAT, RUNTIME_TRANSPOSE);
    textFormat(&text, REQUEST_FORMAT, RUNTIME_SPLIT);
    textFormat(&text, "%s", POWER);
    declareVectorFunctions(&text);
  }
  MlirModule parsed = parseQuietly(mlirModuleGetContext(module), textString(&text), error);
  textFree(&text);
  if (!parsed.ptr)
    return false;
  moveModuleInto(parsed, mlirModuleGetBody(module));
  return true;
}

void bindRuntime(MlirExecutionEngine engine) {
  static const struct {
    const char *name;
    void *address;
  } SYMBOLS[] = {
      {.name = "precast_allocate", .address = allocate},
      {.name = "precast_fail", .address = fail},
      {.name = RUNTIME_DECODE, .address = decode},
      {.name = RUNTIME_ENCODE, .address = encode},
      {.name = RUNTIME_MULTIPLY "_in", .address = multiply},
      {.name = RUNTIME_TRANSPOSE "_in", .address = transpose},
      {.name = RUNTIME_SPLIT "_in", .address = split},
      // MLIR and LLVM emit calls to these.
      {.name = "memrefCopy", .address = copyMemref},
      {.name = "__truncsfbf2", .address = floatToBf16},
      {.name = "__truncdfbf2", .address = doubleToBf16},
  };
  for (size_t i = 0; i < COUNT_OF(SYMBOLS); ++i)
    mlirExecutionEngineRegisterSymbol(engine, stringRef(SYMBOLS[i].name), SYMBOLS[i].address);
  bindVectorFunctions(engine);
}
