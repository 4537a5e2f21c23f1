// Builds the tables of a .tosa file in memory: everything but the elements of its constants.
#ifndef PRECAST_FORMATS_TOSA_TOSAENCODE_H
#define PRECAST_FORMATS_TOSA_TOSAENCODE_H

#include "Formats/FlatBuffers/FlatBuilder.h"
#include "Formats/Tosa/TosaGraph.h"

// How a tensor's table finds its elements.
typedef enum TosaDataForm { DATA_AS_VECTOR, DATA_BY_OFFSET } TosaDataForm;

// Elements that are still to be placed.
typedef struct TosaPayload {
  const Tensor *tensor;
  size_t field; // the position of the reference or the offset that must lead to them
} TosaPayload;

typedef struct TosaTables {
  FlatBuilder flat; // its length is a multiple of TOSA_DATA_ALIGNMENT, unless it has failed
  TosaDataForm form;
  VECTOR(TosaPayload) payloads; // they point into the graph
} TosaTables;

// If memory ran out, `flat.failed` is set.
TosaTables tosaEncode(const TosaGraph *graph, TosaDataForm form);
void tosaTablesFree(TosaTables *tables);

#endif
