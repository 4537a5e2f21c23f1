// Gathers and scatters, for the evaluators of any dialect. Both pair up the elements of some data
// with those of a tensor of windows: a gather's result, or a scatter's updates.
#ifndef PRECAST_EXECUTE_WINDOWS_H
#define PRECAST_EXECUTE_WINDOWS_H

#include "Execute/Evaluation.h"

// Each vector of the indices says where one window starts. The windows' tensor has the axes within
// a window, and among them, in order, those along which the vectors lie.
typedef struct WindowLayout {
  Shape windowAxes;                // of the windows' tensor
  Shape collapsedAxes;             // of the data, which a window lacks
  Shape dataBatches, indexBatches; // axes of the data and of the indices that go in pairs
  Shape indexedAxes;               // of the data, one for each entry of a vector
  int64_t vectorAxis;              // of the indices; their rank, if a vector is one element
} WindowLayout;

// An unsigned index past the signed ones is the greatest of those.
int64_t readIndex(const Tensor *indices, int64_t place);

// `sizes` has an entry for each axis of the data. A window that reaches outside is moved inside.
bool gatherWindows(const Evaluation *e, const WindowLayout *layout, const Tensor *data,
                   const Tensor *indices, const Shape *sizes);

typedef struct Scatter {
  WindowLayout layout;
  const Tensor *data, *updates; // `count` of each, and one result for each
  size_t count;
  const Tensor *indices;
  bool updatesComeFirst; // among the region's arguments
  bool dropsOutside;     // a window that reaches outside the data, which else is an error
} Scatter;

// The region combines each update with the element in its place, in the order of the updates.
bool scatterWindows(const Evaluation *e, const Scatter *scatter);

#endif
