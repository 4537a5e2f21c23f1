// Embedding tables, which are most of a text model's bytes.
#ifndef PRECAST_ANALYSIS_DEMANDS_EMBEDDINGS_H
#define PRECAST_ANALYSIS_DEMANDS_EMBEDDINGS_H

#include "Rewrite/Graph.h"

// Whether the op looks values up in a large constant table: whole rows, or one element at a time in
// a body.
bool isEmbedding(Graph *graph, MlirOperation op);
// Whether f16 keeps what tells the values in each of its table's rows apart.
bool hasOrdinaryRows(Graph *graph, MlirOperation embedding);

#endif
