// Bounds the memory of finished results, by moving the oldest to temporary files.
#ifndef PRECAST_SUPPORT_SPILL_H
#define PRECAST_SUPPORT_SPILL_H

#include "Support/Error.h"
#include "Support/Vector.h"

// A smaller buffer is not worth a file.
enum { SMALLEST_SPILL = 32 << 10 };

// The results that are in memory, oldest first. It starts zeroed.
typedef struct Spill {
  VECTOR(struct Buffer *) held;
  size_t bytes;
  int files;   // made so far
  int refusal; // errno, if no file can be made in the folder. All results then stay in memory
} Spill;

// $TMPDIR, or else /var/tmp: /tmp is often in memory.
const char *spillFolder(void);

// Takes note of a buffer that will not be written again, and may replace it with a copy.
bool spillHold(Spill *spill, struct Buffer **buffer, Error *error);
// Lets go of the buffers that have no other owner, and comes within the budget, but for the buffer
// that holds `spared`.
bool spillMakeRoom(Spill *spill, const void *spared, Error *error);
void spillForgetDead(Spill *spill);
// The buffers stay valid, wherever they are.
void spillClose(Spill *spill);

#endif
