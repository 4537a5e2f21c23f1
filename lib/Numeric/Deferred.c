// The table owns a reference to each result, so no other tensor can come to have its addresses.
#include "Numeric/Deferred.h"

#include "Support/Checked.h"

enum { NOT_DEFERRED = -1, SMALLEST_DEFERRED = 8 << 10 };

bool suitsDeferral(const Tensor *source, DType to) {
  bool isSameKind = dtypeIsFloat(source->dtype) == dtypeIsFloat(to);
  return isSameKind && to != source->dtype && to != DTYPE_I1 &&
         tensorBytes(source) >= SMALLEST_DEFERRED;
}

static Losses convertElements(const Tensor *source, DType to, int64_t first, int64_t count,
                              void *destination) {
  Tensor part = {.dtype = source->dtype, .shape = SHAPE(count), .data = tensorAt(source, first)};
  Tensor result = {.dtype = to, .shape = part.shape, .data = destination};
  Compute thisThread = {0};
  Losses losses = {0};
  tensorConvertInto(&thisThread, &part, CONVERT_SATURATE, &result, &losses);
  return losses;
}

typedef struct Rehearsal {
  const Tensor *source;
  DType to;
  atomic_llong overflowed, flushed;
} Rehearsal;

static void rehearseRange(void *opaque, int64_t begin, int64_t end) {
  enum { PART = 4 * BLOCK };
  Rehearsal *job = opaque;
  int64_t discarded[PART]; // room for elements of any type
  Losses total = {0};
  for (int64_t first = begin; first < end; first += PART) {
    Losses losses =
        convertElements(job->source, job->to, first, minInt(PART, end - first), discarded);
    total.overflowed += losses.overflowed;
    total.flushed += losses.flushed;
  }
  job->overflowed += total.overflowed;
  job->flushed += total.flushed;
}

Losses countLosses(ThreadPool pool, const Tensor *source, DType to) {
  Rehearsal job = {.source = source, .to = to};
  parallelFor(pool, tensorCount(source), GRAIN / 4, rehearseRange, &job);
  return (Losses){.overflowed = job.overflowed, .flushed = job.flushed};
}

bool deferConversion(Deferrals *deferrals, const Tensor *source, DType to, Tensor *result,
                     Error *error) {
  Buffer *addresses = bufferReserve((size_t)(tensorCount(source) * dtypeSize(to)), error);
  if (!addresses)
    return false;
  size_t index = deferrals->all.count;
  if (!VECTOR_RESERVE(&deferrals->all, index + 1) ||
      !mapSet(&deferrals->indexOfData, addresses->data, (int64_t)index)) {
    bufferRelease(addresses);
    return outOfMemory(error);
  }
  *result =
      (Tensor){.dtype = to, .shape = source->shape, .data = addresses->data, .owner = addresses};
  deferrals->all.items[deferrals->all.count++] =
      (Deferred){.source = tensorShare(source), .result = tensorShare(result)};
  return true;
}

Deferred *findDeferred(const Deferrals *deferrals, const void *data) {
  int64_t index =
      deferrals && data ? mapGet(&deferrals->indexOfData, data, NOT_DEFERRED) : NOT_DEFERRED;
  return index == NOT_DEFERRED ? NULL : &deferrals->all.items[index];
}

bool completeDeferred(Deferrals *deferrals, Deferred *deferred, Compute *compute) {
  if (!bufferCommit(deferred->result.owner, &compute->error))
    return false;
  tensorConvertInto(compute, &deferred->source, CONVERT_SATURATE, &deferred->result, NULL);
  mapRemove(&deferrals->indexOfData, deferred->result.data);
  tensorRelease(&deferred->source);
  tensorRelease(&deferred->result);
  return true;
}

void convertPart(const Deferred *deferred, int64_t first, int64_t count, void *destination) {
  convertElements(&deferred->source, deferred->result.dtype, first, count, destination);
}

void deferralsRelease(Deferrals *deferrals) {
  FOR_EACH (Deferred, deferred, &deferrals->all) {
    tensorRelease(&deferred->source);
    tensorRelease(&deferred->result);
  }
  VECTOR_FREE(&deferrals->all);
  mapFree(&deferrals->indexOfData);
}
