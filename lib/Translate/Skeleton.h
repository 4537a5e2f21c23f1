// A copy of a mapped bytecode file without the bytes of its weights, for MLIR's parser to read.
#ifndef PRECAST_TRANSLATE_SKELETON_H
#define PRECAST_TRANSLATE_SKELETON_H

#include "Support/Buffer.h"

// Null if the file has too few such bytes to need one, or if there is no room. Once it is parsed,
// bufferMirror puts the file in its place.
Buffer *makeSkeleton(const Buffer *file);

#endif
