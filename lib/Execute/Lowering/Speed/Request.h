// Code that fills one of the structs of Runtime/Requests.h on the stack, word by word, and hands it
// to the runtime in place of a nest.
#ifndef PRECAST_EXECUTE_LOWERING_SPEED_REQUEST_H
#define PRECAST_EXECUTE_LOWERING_SPEED_REQUEST_H

#include "Execute/Lowering/Speed/Nest.h"
#include "IR/Emitter.h"

typedef struct Request {
  const Nest *nest;
  Emitter emitter; // before the nest
  MlirValue words;
} Request;

// The nest lies in its function's own block, so the room is taken once.
Request openRequest(const Nest *nest, size_t bytes);
// `offset` counts bytes, and the value is an index.
void storeWord(Request *request, size_t offset, MlirValue value);
void storeNumber(Request *request, size_t offset, int64_t number);
// Calls one of the runtime's functions with the request, and erases the nest.
void sendRequest(Request *request, const char *function);

// What a buffer's descriptor holds, as indices.
typedef struct BufferLayout {
  MlirValue data, offset;
  MlirValue sizes[MAX_RANK], strides[MAX_RANK];
} BufferLayout;

BufferLayout emitLayout(Request *request, int operand);
MlirValue emitLoopSize(Request *request, int loop);
MlirValue emitIndex(Request *request, int64_t number);
// sum + a * b
MlirValue emitMultiplyAdd(Request *request, MlirValue sum, MlirValue a, MlirValue b);

#endif
