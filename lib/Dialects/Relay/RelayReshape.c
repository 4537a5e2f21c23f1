// Each code takes the data's next axes, from the front. For data of [2, 3, 4]:
//
//   n > 0   a size                                 [4, 6]          gives [4, 6]
//   0       copies one, unless `allowzero`         [0, 12]               [2, 12]
//   -1      whatever is left                       [0, -1]               [2, 12]
//   -2      copies all the rest                    [2, -2]               [2, 3, 4]
//   -3      merges two                             [-3, 4]               [6, 4]
//   -4      splits one into the next two codes     [-4, 1, -1, -2]       [1, 2, 3, 4]
#include "Dialects/Relay/RelayReshape.h"

#include "Dialects/Contraction.h"
#include "Support/Checked.h"

enum { COPY = 0, INFER = -1, COPY_REST = -2, MERGE = -3, SPLIT = -4 };

typedef struct Reshaper {
  const Shape *data;
  int next; // axis of the data
  int inferred;
  Shape *result;
} Reshaper;

static bool append(Reshaper *reshaper, int64_t size) {
  if (reshaper->result->rank == MAX_RANK)
    return false;
  reshaper->result->dims[reshaper->result->rank++] = size;
  return true;
}

// The product of the data's next axes.
static bool take(Reshaper *reshaper, int count, int64_t *size) {
  if (reshaper->next + count > reshaper->data->rank)
    return false;
  *size = shapeProduct(reshaper->data, reshaper->next, reshaper->next + count);
  *size = *size < 0 ? DYNAMIC : *size;
  reshaper->next += count;
  return true;
}

static int64_t quotient(int64_t whole, int64_t part) {
  return whole >= 0 && part > 0 ? whole / part : DYNAMIC;
}

static bool split(Reshaper *reshaper, int64_t first, int64_t second) {
  int64_t size;
  if (!take(reshaper, 1, &size) || minInt(first, second) < INFER || maxInt(first, second) <= 0)
    return false;
  return append(reshaper, first == INFER ? quotient(size, second) : first) &&
         append(reshaper, second == INFER ? quotient(size, first) : second);
}

static bool applyCode(Reshaper *reshaper, int64_t code, bool allowsZero) {
  int64_t size;
  if (code == MERGE || (code == COPY && !allowsZero))
    return take(reshaper, code == MERGE ? 2 : 1, &size) && append(reshaper, size);
  if (code == COPY_REST) {
    while (take(reshaper, 1, &size))
      if (!append(reshaper, size))
        return false;
    return true;
  }
  if (code < INFER || (code == INFER && reshaper->inferred != NO_AXIS))
    return false;
  if (code == INFER)
    reshaper->inferred = reshaper->result->rank;
  ++reshaper->next;
  return append(reshaper, code == INFER ? 1 : code);
}

bool applyNewShape(const Shape *data, const Shape *codes, bool allowsZero, Shape *result) {
  *result = (Shape){0};
  Reshaper reshaper = {.data = data, .inferred = NO_AXIS, .result = result};
  for (int i = 0; i < codes->rank; ++i) {
    bool splits = codes->dims[i] == SPLIT && i + 2 < codes->rank;
    if (splits ? !split(&reshaper, codes->dims[i + 1], codes->dims[i + 2])
               : !applyCode(&reshaper, codes->dims[i], allowsZero))
      return false;
    i += splits ? 2 : 0;
  }
  if (reshaper.inferred != NO_AXIS)
    result->dims[reshaper.inferred] = quotient(shapeCount(data), shapeCount(result));
  return true;
}
