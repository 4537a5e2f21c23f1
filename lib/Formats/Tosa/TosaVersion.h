// Tells which .tosa files can be read.
#ifndef PRECAST_FORMATS_TOSA_TOSAVERSION_H
#define PRECAST_FORMATS_TOSA_TOSAVERSION_H

#include "Formats/FlatBuffers/FlatReader.h"

// Fails unless the file has TOSA's identifier and the version 1.0 or 1.1.
bool tosaCheckVersion(FlatReader *reader);

#endif
