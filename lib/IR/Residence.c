#include "IR/Residence.h"

#include "Numeric/Deferred.h"

static void noteRead(Residence *residence, const Tensor *tensor) {
  size_t size = (size_t)tensorBytes(tensor);
  bool isNew = windowNoteRead(&residence->window, tensor->data, size);
  residence->bytesRead += isNew ? size : 0;
  if (isNew && residence->stage)
    progressShow(residence->run->services.progress, residence->stage, residence->bytesRead, 0);
}

// Its buffer is not on the heap, and so is not replaced.
static bool complete(Residence *residence, Deferred *deferred, Error *error) {
  RunState *run = residence->run;
  Buffer *buffer = deferred->result.owner;
  Compute compute = {.pool = residence->pool};
  noteRead(residence, &deferred->source);
  if (completeDeferred(run->services.deferrals, deferred, &compute))
    return spillHold(&run->spill, &buffer, error);
  *error = compute.error;
  return false;
}

bool residenceEnter(Residence *residence, const Tensor *tensor, Error *error) {
  RunState *run = residence->run;
  Deferred *deferred = findDeferred(run->services.deferrals, tensor->data);
  if (deferred && !complete(residence, deferred, error))
    return false;
  noteRead(residence, tensor);
  return tensorBytes(tensor) < SMALLEST_SPILL || spillMakeRoom(&run->spill, tensor->data, error);
}

bool residenceKeep(Residence *residence, Tensor *tensor, Error *error) {
  if (!tensor->owner)
    return true;
  ptrdiff_t offset = (char *)tensor->data - (char *)tensor->owner->data;
  bool isHeld = spillHold(&residence->run->spill, &tensor->owner, error);
  tensor->data = (char *)tensor->owner->data + offset;
  return isHeld;
}

void residenceClose(Residence *residence) {
  windowClose(&residence->window);
  spillForgetDead(&residence->run->spill);
  progressHide(residence->run->services.progress);
}
