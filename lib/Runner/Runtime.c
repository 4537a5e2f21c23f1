// A tensor crosses as a memref descriptor: the allocation, the data, an offset, then the sizes and
// the strides. All of these are words of 64 bits.
#include "Runner/Runtime.h"

#include "Numeric/Elements.h"
#include "Runner/Passes.h"
#include "Support/Checked.h"

#include <inttypes.h>
#include <string.h>

typedef union Word {
  int64_t integer;
  char *pointer;
} Word;

enum { ALLOCATION, DATA, OFFSET, SIZES };

typedef struct UnrankedMemref {
  int64_t rank;
  const Word *descriptor;
} UnrankedMemref;

static const char DECLARATIONS[] =
    "llvm.func @precast_allocate(i64, i64) -> (!llvm.ptr {llvm.noalias})\n"
    "llvm.func @precast_fail(i64, i64) attributes {passthrough = [\"noreturn\"]}\n"
    "func.func private @precast_decode(i64, i64) -> f64\n"
    "func.func private @precast_encode(f64, i64) -> i64\n"
    "llvm.func @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr {\n"
    "  %runtime = llvm.mlir.constant(#runtime) : i64\n"
    "  %data = llvm.call @precast_allocate(%runtime, %size) : (i64, i64) -> !llvm.ptr\n"
    "  llvm.return %data : !llvm.ptr\n"
    "}\n"
    "func.func private @precast_check(%holds: i1, %message: i64) {\n"
    "  cf.cond_br %holds, ^passed, ^failed\n"
    "^passed:\n"
    "  return\n"
    "^failed:\n"
    "  %runtime = llvm.mlir.constant(#runtime) : i64\n"
    "  llvm.call @precast_fail(%runtime, %message) : (i64, i64) -> ()\n"
    "  llvm.unreachable\n"
    "}\n";

static _Noreturn void fail(Runtime *runtime, const char *message) {
  errorSet(runtime->error, "%s", message);
  longjmp(runtime->escape, 1);
}

static void *allocate(Runtime *runtime, size_t size) {
  Buffer *buffer = bufferAllocate(size, runtime->error);
  if (!buffer)
    longjmp(runtime->escape, 1);
  if (VECTOR_PUSH(&runtime->buffers, buffer))
    return buffer->data;
  bufferRelease(buffer);
  fail(runtime, "out of memory");
}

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

static void copyAxes(int64_t elementSize, int64_t rank, int64_t axis, const Word *source,
                     const char *from, const Word *result, char *to) {
  if (axis == rank) {
    memcpy(to, from, (size_t)elementSize);
    return;
  }
  int64_t size = source[SIZES + axis].integer;
  int64_t fromStep = source[SIZES + rank + axis].integer * elementSize;
  int64_t toStep = result[SIZES + rank + axis].integer * elementSize;
  if (axis == rank - 1 && fromStep == elementSize && toStep == elementSize)
    memmove(to, from, (size_t)(size * elementSize));
  else
    for (int64_t i = 0; i < size; ++i)
      copyAxes(elementSize, rank, axis + 1, source, from + i * fromStep, result, to + i * toStep);
}

static void copyMemref(int64_t elementSize, const UnrankedMemref *source,
                       const UnrankedMemref *result) {
  const Word *from = source->descriptor;
  const Word *to = result->descriptor;
  copyAxes(elementSize, source->rank, 0, from,
           from[DATA].pointer + from[OFFSET].integer * elementSize, to,
           to[DATA].pointer + to[OFFSET].integer * elementSize);
}

bool declareRuntime(const Runtime *runtime, MlirModule module, Error *error) {
  Text text = {0};
  textFormat(&text, "#runtime = %" PRIdPTR " : i64\n%s", (intptr_t)runtime, DECLARATIONS);
  MlirModule parsed = parseQuietly(mlirModuleGetContext(module), textString(&text), error);
  textFree(&text);
  if (!parsed.ptr)
    return false;
  for (MlirOperation op; (op = mlirBlockGetFirstOperation(mlirModuleGetBody(parsed))).ptr;) {
    mlirOperationRemoveFromParent(op);
    mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), op);
  }
  mlirModuleDestroy(parsed);
  return true;
}

void bindRuntime(MlirExecutionEngine engine) {
  const struct {
    const char *name;
    void *address;
  } symbols[] = {{"precast_allocate", allocate}, {"precast_fail", fail},
                 {"precast_decode", decode},     {"precast_encode", encode},
                 {"memrefCopy", copyMemref},     {"__truncsfbf2", floatToBf16},
                 {"__truncdfbf2", doubleToBf16}};
  for (size_t i = 0; i < COUNT_OF(symbols); ++i)
    mlirExecutionEngineRegisterSymbol(engine, stringRef(symbols[i].name), symbols[i].address);
}

// LLVM gives an i48 eight bytes.
static DType storedDType(MlirType type) {
  return runtimeDType(type) == DTYPE_I48 ? DTYPE_I64 : runtimeDType(type);
}

static size_t descriptorWords(MlirType type) {
  return SIZES + 2 * (size_t)mlirShapedTypeGetRank(type);
}

static Word *describe(const Tensor *tensor, Word *descriptor) {
  int rank = tensor->shape.rank;
  Shape strides = shapeStrides(&tensor->shape);
  descriptor[ALLOCATION].pointer = descriptor[DATA].pointer = tensor->data;
  for (int axis = 0; axis < rank; ++axis) {
    descriptor[SIZES + axis].integer = tensor->shape.dims[axis];
    descriptor[SIZES + rank + axis].integer = strides.dims[axis];
  }
  return descriptor + SIZES + rank + rank;
}

// A result is either in one of the kernel's buffers, or a view of an argument or a global.
static bool takeResult(Runtime *runtime, Compute *compute, MlirType type, const Word *descriptor,
                       TensorList *results) {
  Tensor view = {.dtype = storedDType(type), .shape.rank = (int)mlirShapedTypeGetRank(type)};
  for (int axis = 0; axis < view.shape.rank; ++axis)
    view.shape.dims[axis] = descriptor[SIZES + axis].integer;
  view.data = descriptor[DATA].pointer + descriptor[OFFSET].integer * dtypeSize(view.dtype);
  FOR_EACH (Buffer *, buffer, &runtime->buffers)
    if ((*buffer)->data == descriptor[ALLOCATION].pointer)
      view.owner = *buffer;
  if (view.owner && tensorCount(&view) >= 0)
    return tensorListShare(results, &view, 1, &compute->error);
  Tensor copy;
  if (!tensorAllocate(&copy, view.dtype, &view.shape, false, &compute->error))
    return false;
  memcpy(copy.data, view.data, (size_t)tensorBytes(&copy));
  return tensorListPush(results, copy, &compute->error);
}

static bool runGuarded(Runtime *runtime, KernelCode *code, void **pointers) {
  if (setjmp(runtime->escape))
    return false;
  code(pointers);
  return true;
}

// The packed form takes a pointer to each word of the arguments, and then one to all the results.
static bool callPacked(Runtime *runtime, Compute *compute, KernelCode *code, MlirType type,
                       const TensorList *arguments, TensorList *results) {
  size_t most =
      (arguments->count + (size_t)mlirFunctionTypeGetNumResults(type)) * (SIZES + 2 * MAX_RANK) + 1;
  Word *words = calloc(most, sizeof *words);
  void **pointers = calloc(most, sizeof *pointers);
  bool ok = (words && pointers) || outOfMemory(&compute->error);
  Word *next = words;
  for (size_t i = 0; ok && i < arguments->count; ++i)
    next = describe(&arguments->items[i], next);
  for (ptrdiff_t i = 0; ok && i <= next - words; ++i)
    pointers[i] = &words[i];
  ok = ok && runGuarded(runtime, code, pointers);
  for (intptr_t i = 0; ok && i < mlirFunctionTypeGetNumResults(type); ++i) {
    ok = takeResult(runtime, compute, mlirFunctionTypeGetResult(type, i), next, results);
    next += descriptorWords(mlirFunctionTypeGetResult(type, i));
  }
  free(words);
  free(pointers);
  return ok;
}

bool callKernel(Runtime *runtime, Compute *compute, KernelCode *code, MlirType type,
                const Tensor *arguments, TensorList *results) {
  TensorList converted = {0};
  bool ok = true;
  for (intptr_t i = 0; ok && i < mlirFunctionTypeGetNumInputs(type); ++i) {
    Tensor tensor;
    DType dtype = storedDType(mlirFunctionTypeGetInput(type, i));
    ok = convertDense(compute, &arguments[i], dtype, &tensor) &&
         tensorListPush(&converted, tensor, &compute->error);
  }
  runtime->error = &compute->error;
  ok = ok && callPacked(runtime, compute, code, type, &converted, results);
  FOR_EACH (Buffer *, buffer, &runtime->buffers)
    bufferRelease(*buffer);
  VECTOR_FREE(&runtime->buffers);
  tensorListFree(&converted);
  return ok;
}
