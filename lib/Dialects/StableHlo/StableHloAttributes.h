// The attributes of StableHLO that both its table and the runner read. The dialect's own arrive as
// text:
//
//   #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>
//   #stablehlo.gather<offset_dims = [1], start_index_map = [0], index_vector_dim = 1>
#ifndef PRECAST_DIALECTS_STABLEHLO_STABLEHLOATTRIBUTES_H
#define PRECAST_DIALECTS_STABLEHLO_STABLEHLOATTRIBUTES_H

#include "Dialects/Contraction.h"
#include "IR/Ir.h"

// Fields of such a text. One that is not there is empty, or zero. False if it is malformed.
bool readHloListField(const Text *text, const char *name, Shape *list);
bool readHloNumberField(const Text *text, const char *name, int64_t *number);

// A convolution's layouts have an entry for each axis: the number of a spatial axis, or a letter.
typedef struct HloLayouts {
  Shape input, weight, output;
} HloLayouts;

#define HLO_LETTER(character) (-(int64_t)(character))

// False unless the op has three layouts of one rank. Their entries are not checked.
bool readHloLayouts(MlirOperation op, HloLayouts *layouts);

// The only place where the layout has this entry, or NO_AXIS.
int axisInLayout(const Shape *layout, int64_t entry);

// Of a reduce_window, or of a convolution's spatial axes.
typedef struct HloWindow {
  Shape sizes; // a convolution's are ones, since its weight has them
  Shape strides, baseDilations, dilations;
  Shape padding; // before and after, for each axis in turn
} HloWindow;

// Whether it has that many axes, and positive sizes and steps.
bool isHloWindowOfRank(const HloWindow *window, int rank);

// False unless that holds.
bool readHloWindow(MlirOperation op, int rank, HloWindow *window);
void writeHloWindow(MlirOperation op, const HloWindow *window);

#endif
