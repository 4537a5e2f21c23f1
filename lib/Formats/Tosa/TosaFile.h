// Arm's .tosa files: a FlatBuffer of regions, whose operators and tensors are linked by name.
// TosaSchema.h gives the layout.
#ifndef PRECAST_FORMATS_TOSA_TOSAFILE_H
#define PRECAST_FORMATS_TOSA_TOSAFILE_H

#include "Formats/Tosa/TosaGraph.h"

#include <stdio.h>

// Whether the bytes start as a .tosa file of any version does.
bool isTosaFile(ByteSpan file);

// Reads version 1.0, its drafts, and 1.1 files that use nothing newer. The graph's names point into
// `file`, and its constants share it. Free the graph after a failure too.
bool tosaRead(Buffer *file, TosaGraph *graph, Error *error);

// Writes version 1.0. Blocks must have different names, and so must the tensors of a block. A
// failed write shows in the stream's error flag.
bool tosaWrite(FILE *stream, const TosaGraph *graph, Error *error);

#endif
