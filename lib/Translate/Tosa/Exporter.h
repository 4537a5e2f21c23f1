// What the parts of the export share. Export.c starts it; ExportBlock.c and ExportOp.c call each
// other, as blocks hold ops and ops hold blocks.
#ifndef PRECAST_TRANSLATE_TOSA_EXPORTER_H
#define PRECAST_TRANSLATE_TOSA_EXPORTER_H

#include "Translate/Tosa/ExportScope.h"
#include "Translate/Tosa/Names.h"

typedef struct Exporter {
  TosaGraph graph;
  OpList variables;      // the module's tosa.variable ops
  int depth;             // of the control flow around the block that is being exported
  MlirOperation current; // where to report a failure
  Error error;
} Exporter;

// OPCODE_UNKNOWN for a null op too.
static inline TosaOpcode opcodeOf(MlirOperation op) {
  return op.ptr ? tosaOpcodeOf(spanOf(opName(op))) : OPCODE_UNKNOWN;
}

static inline bool appendTensor(Exporter *ex, TosaTensors *list, TosaTensor *tensor) {
  if (!VECTOR_PUSH(list, tensor))
    return outOfMemory(&ex->error);
  return true;
}

// Adds a block to the graph. Its inputs are the block's arguments, and then `captures`. `name` must
// outlive the graph. Null on failure.
TosaBlock *exportBlock(Exporter *ex, MlirBlock block, ByteSpan name, const ValueList *captures);

// Appends the op's operator to the scope's block.
bool exportOp(Exporter *ex, ExportScope *scope, MlirOperation op);
// Appends an IDENTITY.
bool exportCopy(Exporter *ex, ExportScope *scope, TosaTensor *from, TosaTensor *to);
// The tensor that holds the value. A constant is exported here, at its first use in each block.
// Null on failure.
TosaTensor *exportUse(Exporter *ex, ExportScope *scope, MlirValue value);

#endif
