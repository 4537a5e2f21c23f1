// Reads single tables of a .tosa file: a tensor, a shape, an operator. TosaRead.c links them.
#ifndef PRECAST_FORMATS_TOSA_TOSADECODE_H
#define PRECAST_FORMATS_TOSA_TOSADECODE_H

#include "Formats/FlatBuffers/FlatReader.h"
#include "Formats/Tosa/TosaGraph.h"

// The elements stay packed in `data`, since only some tensors use theirs.
bool tosaDecodeTensor(FlatReader *reader, FlatTable table, TosaTensor *tensor, ByteSpan *data);
bool tosaDecodeShape(FlatReader *reader, FlatTable table, TosaTensor *tensor, ByteSpan *data);

// All but the inputs and outputs. A field for a block gets the block's name, in `bytes`.
bool tosaDecodeOperator(FlatReader *reader, FlatTable table, TosaOperator *op);

typedef struct TosaLabel {
  char text[sizeof(Quoted) + 32];
} TosaLabel;

// Names an operator in a message, by its first output: "CONV2D 'layer_7'".
TosaLabel tosaLabel(FlatReader *reader, FlatTable table);

#endif
