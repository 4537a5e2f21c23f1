// Keeps the memory of a pass from growing with the model. The pages of weights that it has read go
// back to their file, the constants that it has made go to temporary files, and where the driver
// allows, a conversion waits for the writer.
#ifndef PRECAST_IR_RESIDENCE_H
#define PRECAST_IR_RESIDENCE_H

#include "Bridge/Registration.h"
#include "Numeric/Tensor.h"

// Set the first three fields, and zero the rest.
typedef struct Residence {
  RunState *run;
  ThreadPool pool;
  const char *stage; // as progress is shown; may be null
  ReadWindow window;
  size_t bytesRead;
} Residence;

// Call this before reading a constant's elements. Any failure is fatal.
bool residenceEnter(Residence *residence, const Tensor *tensor, Error *error);
// For a finished result that will be a resource. Its data may move, and any failure is fatal.
bool residenceKeep(Residence *residence, Tensor *tensor, Error *error);
void residenceClose(Residence *residence);

#endif
