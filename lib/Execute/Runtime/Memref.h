// How a tensor crosses to and from compiled code: as MLIR's memref descriptor. One of rank 2 is
//
//   allocation, data, offset, size 0, size 1, stride 0, stride 1
//
// and each of these is a word of 64 bits. The offset and the strides count elements.
#ifndef PRECAST_EXECUTE_RUNTIME_MEMREF_H
#define PRECAST_EXECUTE_RUNTIME_MEMREF_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Memref {
  char *allocation; // what the allocator returned
  char *data;
  int64_t offset;
  int64_t sizesThenStrides[];
} Memref;

enum { MEMREF_HEAD_WORDS = 3, MEMREF_WORDS_PER_AXIS = 2 };

static_assert(sizeof(Memref) == MEMREF_HEAD_WORDS * sizeof(int64_t), "pointers must be words");

static inline size_t memrefWords(int64_t rank) {
  return MEMREF_HEAD_WORDS + MEMREF_WORDS_PER_AXIS * (size_t)rank;
}

static inline char *memrefFirstElement(const Memref *memref, int64_t elementSize) {
  return memref->data + memref->offset * elementSize;
}

// Whether the elements lie in row-major order, without gaps. Their count must fit a word.
bool memrefIsDense(const Memref *memref, int64_t rank);
// The two have the same sizes.
void memrefCopyElements(const Memref *from, const Memref *to, int64_t rank, int64_t elementSize);

#endif
