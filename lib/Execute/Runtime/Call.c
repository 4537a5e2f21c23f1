// The descriptors (Memref.h) of the arguments, and then room for those of the results, lie in one
// array of words. The packed form takes a pointer to each word of the arguments, and one more to
// all the results:
//
//   words      [ argument 0 ][ argument 1 ][ result 0 ][ result 1 ]
//   pointers     ^ ^ ^ ^ ^     ^ ^ ^ ^ ^     ^
//
// Afterwards each result keeps the buffer that it lies in, and the kernel's other buffers go.
#include "Execute/Runtime/Call.h"

#include "Execute/Runtime/Memref.h"
#include "Support/Checked.h"

#include <string.h>

typedef struct Call {
  Runtime *runtime;
  Compute *compute;
  MlirType type;
  TensorList arguments; // dense, and of the kernel's types
  int64_t *words;
  size_t argumentWords;
  void **pointers;
} Call;

// LLVM gives an i48 eight bytes.
static DType storedDType(MlirType type) {
  DType dtype = runtimeDType(type);
  return dtype == DTYPE_I48 ? DTYPE_I64 : dtype;
}

static bool isZeroSplat(const Tensor *tensor) {
  static const int64_t ZERO = 0;
  return tensor->splat && memcmp(tensor->data, &ZERO, (size_t)dtypeSize(tensor->dtype)) == 0;
}

// Most such arguments are empty tensors, which only lend their shape to a result. Pages that nobody
// reads cost nothing.
static bool reserveZeros(Runtime *runtime, int64_t count, DType dtype) {
  int64_t bytes;
  if (!checkedMultiply(count, dtypeSize(dtype), &bytes))
    return false;
  if (runtime->zeros && (size_t)bytes <= runtime->zeroBytes)
    return true;
  free(runtime->zeros);
  runtime->zeros = calloc((size_t)bytes + 1, 1);
  runtime->zeroBytes = (size_t)bytes;
  return runtime->zeros != NULL;
}

static bool convertArgument(Call *call, const Tensor *argument, DType dtype) {
  Error *error = &call->compute->error;
  if (!isZeroSplat(argument))
    return tensorListPushDense(call->compute, &call->arguments, argument, dtype);
  if (!reserveZeros(call->runtime, tensorCount(argument), dtype))
    return FAIL_FATALLY(error, "out of memory for a tensor of shape %s",
                        shapeText(&argument->shape).text);
  return tensorListPush(&call->arguments, (Tensor){.dtype = dtype, .shape = argument->shape},
                        error);
}

static bool convertArguments(Call *call, const Tensor *arguments) {
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumInputs(call->type); ++i)
    if (!convertArgument(call, &arguments[i], storedDType(mlirFunctionTypeGetInput(call->type, i))))
      return false;
  // Only now have the zeros stopped moving.
  for (size_t i = 0; i < call->arguments.count; ++i)
    if (isZeroSplat(&arguments[i]))
      call->arguments.items[i].data = call->runtime->zeros;
  return true;
}

static void describeTensor(const Tensor *tensor, Memref *memref) {
  int rank = tensor->shape.rank;
  Shape strides = shapeStrides(&tensor->shape);
  memref->allocation = tensor->data;
  memref->data = tensor->data;
  memref->offset = 0;
  for (int axis = 0; axis < rank; ++axis) {
    memref->sizesThenStrides[axis] = tensor->shape.dims[axis];
    memref->sizesThenStrides[rank + axis] = strides.dims[axis];
  }
}

static bool packArguments(Call *call) {
  size_t tensors = call->arguments.count + (size_t)mlirFunctionTypeGetNumResults(call->type);
  size_t capacity = tensors * memrefWords(MAX_RANK) + 1;
  call->words = calloc(capacity, sizeof *call->words);
  call->pointers = calloc(capacity, sizeof *call->pointers);
  if (!call->words || !call->pointers)
    return outOfMemory(&call->compute->error);
  FOR_EACH (const Tensor, argument, &call->arguments) {
    describeTensor(argument, (Memref *)&call->words[call->argumentWords]);
    call->argumentWords += memrefWords(argument->shape.rank);
  }
  for (size_t i = 0; i <= call->argumentWords; ++i)
    call->pointers[i] = &call->words[i];
  return true;
}

// It has no variables of its own, which a longjmp could spoil.
static bool runGuarded(Runtime *runtime, KernelCode *code, void **pointers) {
  if (setjmp(runtime->escape))
    return false;
  code(pointers);
  return true;
}

// Null if the kernel did not allocate it.
static Buffer *findBuffer(const Runtime *runtime, const void *allocation) {
  FOR_EACH (Buffer *const, buffer, &runtime->buffers)
    if ((*buffer)->data == allocation)
      return *buffer;
  return NULL;
}

// A result is either dense in one of the kernel's buffers, or it is copied. Its type always says
// that it is dense, but MLIR gives that type to any slice whose strides are dynamic.
static bool takeResult(const Call *call, MlirType type, const Memref *memref, TensorList *results) {
  Error *error = &call->compute->error;
  DType dtype = storedDType(type);
  Tensor view = {
      .dtype = dtype,
      .shape = {.rank = (int)mlirShapedTypeGetRank(type)},
      .data = memrefFirstElement(memref, dtypeSize(dtype)),
      .owner = findBuffer(call->runtime, memref->allocation),
  };
  for (int axis = 0; axis < view.shape.rank; ++axis)
    view.shape.dims[axis] = memref->sizesThenStrides[axis];
  // `tensorAllocate` has the error for an impossible shape.
  if (view.owner && tensorCount(&view) >= 0 && memrefIsDense(memref, view.shape.rank))
    return tensorListShare(results, &view, 1, error);
  Tensor copy;
  if (!tensorAllocate(&copy, dtype, &view.shape, false, error))
    return false;
  int64_t words[MEMREF_HEAD_WORDS + MEMREF_WORDS_PER_AXIS * MAX_RANK];
  describeTensor(&copy, (Memref *)words);
  memrefCopyElements(memref, (Memref *)words, copy.shape.rank, dtypeSize(dtype));
  return tensorListPush(results, copy, error);
}

static bool takeResults(const Call *call, TensorList *results) {
  const int64_t *next = &call->words[call->argumentWords];
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumResults(call->type); ++i) {
    MlirType type = mlirFunctionTypeGetResult(call->type, i);
    if (!takeResult(call, type, (const Memref *)next, results))
      return false;
    next += memrefWords(mlirShapedTypeGetRank(type));
  }
  return true;
}

static void endCall(Call *call) {
  free(call->words);
  free(call->pointers);
  FOR_EACH (Buffer *, buffer, &call->runtime->buffers)
    bufferRelease(*buffer);
  VECTOR_FREE(&call->runtime->buffers);
  tensorListFree(&call->arguments);
}

bool callKernel(Runtime *runtime, Compute *compute, KernelCode *code, MlirType type,
                const Tensor *arguments, TensorList *results) {
  Call call = {.runtime = runtime, .compute = compute, .type = type};
  runtime->compute = compute;
  bool ok = convertArguments(&call, arguments);
  if (ok)
    ok = packArguments(&call);
  if (ok)
    ok = runGuarded(runtime, code, call.pointers);
  if (ok)
    ok = takeResults(&call, results);
  endCall(&call);
  return ok;
}
