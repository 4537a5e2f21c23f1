// The layouts of TOSA's ops that slide a window over an image.
#ifndef PRECAST_EXECUTE_LOWERING_TOSA_WINDOW_H
#define PRECAST_EXECUTE_LOWERING_TOSA_WINDOW_H

// The axes of an image. A weight has the same, with its output channels in place of the batch.
enum { IMAGE_BATCH, IMAGE_HEIGHT, IMAGE_WIDTH, IMAGE_CHANNELS };
// The entries of a `pad` or an `out_pad`.
enum { PAD_TOP, PAD_BOTTOM, PAD_LEFT, PAD_RIGHT };
// The entries of a `stride`.
enum { STRIDE_Y, STRIDE_X };

#endif
