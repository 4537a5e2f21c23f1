// Whole reads and writes on an open descriptor, from its offset on. An error is only the cause.
#ifndef PRECAST_SUPPORT_DESCRIPTOR_H
#define PRECAST_SUPPORT_DESCRIPTOR_H

#include "Support/Text.h"

// Appends to the text.
bool readToEnd(int descriptor, Text *text, Error *error);
bool writeAll(int descriptor, const void *data, size_t size, Error *error);

#endif
