// The same ops serve static and dynamic shapes. MLIR's folds make constants of the first kind.
#include "Execute/Lowering/Speed/Request.h"

static MlirType indexType(const Request *request) {
  return mlirIndexTypeGet(request->emitter.context);
}

static void emitWithoutResult(Request *request, const char *name, const MlirValue *operands,
                              int count, const NamedAttr *attributes) {
  Emitter *emitter = &request->emitter;
  insertEmitted(emitter, createOp(name, emitter->location, operands, count, NULL, 0, attributes));
}

static MlirValue emitAddress(Request *request, MlirValue buffer) {
  return emitOp(&request->emitter, "memref.extract_aligned_pointer_as_index", indexType(request),
                VALUES(buffer), NULL);
}

MlirValue emitIndex(Request *request, int64_t number) {
  return emitOp(&request->emitter, "arith.constant", indexType(request), NULL, 0,
                ATTRS({"value", mlirIntegerAttrGet(indexType(request), number)}));
}

MlirValue emitMultiplyAdd(Request *request, MlirValue sum, MlirValue a, MlirValue b) {
  MlirType type = indexType(request);
  MlirValue product = emitOp(&request->emitter, "arith.muli", type, VALUES(a, b), NULL);
  return emitOp(&request->emitter, "arith.addi", type, VALUES(sum, product), NULL);
}

BufferLayout emitLayout(Request *request, int operand) {
  enum { BASE, OFFSET, FIRST_SIZE };
  MlirValue buffer = operandOf(request->nest->op, operand);
  MlirType type = mlirValueGetType(buffer);
  int rank = shapeOfBuffer(buffer).rank;
  int results = FIRST_SIZE + 2 * rank;
  MlirType types[FIRST_SIZE + 2 * MAX_RANK];
  types[BASE] = mlirMemRefTypeContiguousGet(mlirShapedTypeGetElementType(type), 0, NULL,
                                            mlirMemRefTypeGetMemorySpace(type));
  for (int i = OFFSET; i < results; ++i)
    types[i] = indexType(request);
  MlirOperation op = createOp("memref.extract_strided_metadata", request->emitter.location,
                              VALUES(buffer), types, results, NULL);
  insertEmitted(&request->emitter, op);

  BufferLayout layout = {.data = emitAddress(request, buffer),
                         .offset = mlirOperationGetResult(op, OFFSET)};
  for (int axis = 0; axis < rank; ++axis) {
    layout.sizes[axis] = mlirOperationGetResult(op, FIRST_SIZE + axis);
    layout.strides[axis] = mlirOperationGetResult(op, FIRST_SIZE + rank + axis);
  }
  return layout;
}

MlirValue emitLoopSize(Request *request, int loop) {
  OperandAxis bound = request->nest->bounds[loop];
  MlirValue buffer = operandOf(request->nest->op, bound.operand);
  return emitOp(&request->emitter, "memref.dim", indexType(request),
                VALUES(buffer, emitIndex(request, bound.axis)), NULL);
}

Request openRequest(const Nest *nest, size_t bytes) {
  Request request = {.nest = nest, .emitter = emitterBefore(nest->op)};
  int64_t words = (int64_t)(bytes / sizeof(int64_t));
  MlirType type = mlirMemRefTypeContiguousGet(indexType(&request), 1, &words, NO_ATTR);
  request.words = emitOp(&request.emitter, "memref.alloca", type, NULL, 0, NULL);
  return request;
}

void storeWord(Request *request, size_t offset, MlirValue value) {
  MlirValue place = emitIndex(request, (int64_t)(offset / sizeof(int64_t)));
  emitWithoutResult(request, "memref.store", VALUES(value, request->words, place), NULL);
}

void storeNumber(Request *request, size_t offset, int64_t number) {
  storeWord(request, offset, emitIndex(request, number));
}

void sendRequest(Request *request, const char *function) {
  MlirAttribute callee = mlirFlatSymbolRefAttrGet(request->emitter.context, stringRef(function));
  emitWithoutResult(request, "func.call", VALUES(emitAddress(request, request->words)),
                    ATTRS({"callee", callee}));
  mlirOperationDestroy(request->nest->op);
}
