// Reads a .npy file in four steps:
//
//  1. The header gives the stored type and the shape, which must account for every byte after it.
//  2. The elements are used where they lie, unless they are big-endian, misaligned, or narrower
//     than a byte. Then they are copied.
//  3. An array in Fortran order is the transpose of a row-major one with the dimensions reversed.
//  4. The elements are converted to the type that the caller expects.
#include "Formats/Npy/Npy.h"
#include "Formats/Npy/NpyHeader.h"
#include "Formats/Npy/NpyTypes.h"
#include "Numeric/Convert.h"
#include "Numeric/Movement.h"
#include "Support/Checked.h"
#include "Support/File.h"

#include <inttypes.h>
#include <limits.h>

static bool checkDataSize(const NpyHeader *header, DType dtype, size_t fileSize, Error *error) {
  // Strides must not overflow either, even where a zero makes the array empty.
  int64_t bytes = dtypeSize(dtype);
  for (int i = 0; i < header->shape.rank; ++i)
    if (!checkedMultiply(bytes, maxInt(header->shape.dims[i], 1), &bytes))
      return FAIL(error, "the size of the shape %s overflows", shapeText(&header->shape).text);
  size_t needed = shapeCount(&header->shape) ? (size_t)bytes : 0;
  size_t present = fileSize - header->dataOffset;
  if (present != needed)
    return FAIL(error, "the file is %s: %s of shape %s takes %zu bytes, but there are %zu",
                present < needed ? "truncated" : "too long", dtypeName(dtype),
                shapeText(&header->shape).text, needed, present);
  return true;
}

// Fills `result` with the elements in the form that DType.h describes.
static void copyElements(const uint8_t *source, bool bigEndian, Tensor *result) {
  uint8_t *bytes = result->data;
  int64_t count = tensorBytes(result);
  if (result->dtype == DTYPE_I1) {
    for (int64_t i = 0; i < count; ++i)
      bytes[i] = source[i] ? 1 : 0;
    return;
  }
  // Sizes are powers of two, so `i ^ mirror` is the byte at the other end of the same element.
  int64_t mirror = bigEndian ? dtypeSize(result->dtype) - 1 : 0;
  uint8_t usedBits = dtypeIn(result->dtype, NIBBLE_DTYPES) ? 0x0F : 0xFF;
  for (int64_t i = 0; i < count; ++i)
    bytes[i] = source[i ^ mirror] & usedBits;
}

// Takes the elements in the order of the file, as a tensor of `shape`.
static bool loadElements(Buffer *file, const NpyHeader *header, DType dtype, const Shape *shape,
                         Tensor *result, Error *error) {
  uint8_t *data = (uint8_t *)file->data + header->dataOffset;
  bool bigEndian = header->descr[0] == '>';
  bool aligned = header->dataOffset % (size_t)dtypeSize(dtype) == 0;
  if (!bigEndian && aligned && dtypeBits(dtype) >= CHAR_BIT) {
    *result = (Tensor){.dtype = dtype, .shape = *shape, .data = data, .owner = file};
    bufferRetain(file);
    return true;
  }
  if (!tensorAllocate(result, dtype, shape, false, error))
    return false;
  copyElements(data, bigEndian, result);
  return true;
}

static bool loadRowMajor(Compute *compute, Buffer *file, const NpyHeader *header, DType dtype,
                         Tensor *result) {
  if (!header->fortranOrder || shapeCount(&header->shape) <= 1)
    return loadElements(file, header, dtype, &header->shape, result, &compute->error);
  Shape reversal = {.rank = header->shape.rank};
  for (int i = 0; i < reversal.rank; ++i)
    reversal.dims[i] = reversal.rank - 1 - i;
  Shape storedShape = shapePermute(&header->shape, &reversal);
  Tensor stored;
  if (!loadElements(file, header, dtype, &storedShape, &stored, &compute->error))
    return false;
  bool transposed = tensorTranspose(compute, &stored, &reversal, result);
  tensorRelease(&stored);
  return transposed;
}

// A sign and a magnitude hold any i64 and any ui64.
static bool integerFits(bool negative, uint64_t magnitude, DType to) {
  if (dtypeIsFloat(to))
    return (double)magnitude <= dtypeMax(to);
  if (negative)
    return magnitude <= 0 - (uint64_t)dtypeMinInteger(to);
  return magnitude <= dtypeMaxInteger(to);
}

static bool checkIntegersFit(const Tensor *source, DType to, Error *error) {
  int64_t count = tensorCount(source);
  for (int64_t i = 0; i < count; ++i) {
    int64_t value = tensorGetInteger(source, i);
    bool negative = value < 0 && source->dtype != DTYPE_U64;
    uint64_t magnitude = negative ? 0 - (uint64_t)value : (uint64_t)value;
    if (!integerFits(negative, magnitude, to))
      return FAIL(
          error, "element %" PRId64 " is %s%" PRIu64 ", which does not fit %s%s", i,
          negative ? "-" : "", magnitude, dtypeName(to),
          source->dtype == DTYPE_U8 && to == DTYPE_I8
              ? "; if the model reads it as unsigned, as torch-mlir's do, save x.view(np.int8)"
              : "");
  }
  return true;
}

static bool checkConvertible(const Tensor *source, DType to, Error *error) {
  DType from = source->dtype;
  if (from == to)
    return true;
  if (!dtypeIsFloat(from))
    return checkIntegersFit(source, to, error);
  if (!dtypeIsFloat(to))
    return FAIL(error, "the array holds %s, but %s is needed", dtypeName(from), dtypeName(to));
  return true;
}

static void describeConversion(DType from, DType to, const Losses *losses, NpyNote *note) {
  int length = snprintf(note->text, sizeof note->text, "converted from %s to %s", dtypeName(from),
                        dtypeName(to));
  note->hasOverflowed = losses->overflowed > 0;
  if (note->hasOverflowed)
    snprintf(note->text + length, sizeof note->text - (size_t)length,
             "; %" PRId64 " of its values overflowed", losses->overflowed);
}

static bool convert(Compute *compute, const Tensor *source, DType to, Tensor *result,
                    NpyNote *note) {
  if (!checkConvertible(source, to, &compute->error))
    return false;
  Losses losses;
  if (!tensorConvert(compute, source, to, CONVERT_ROUND, result, &losses))
    return false;
  bool storedAsUsual = source->dtype == to || source->dtype == npyCarrierOf(to);
  if (note && !storedAsUsual)
    describeConversion(source->dtype, to, &losses, note);
  return true;
}

bool npyParse(Compute *compute, Buffer *file, DType expected, Tensor *result, NpyNote *note) {
  if (note)
    *note = (NpyNote){0};
  NpyHeader header;
  if (!npyParseHeader(file->data, file->size, &header, &compute->error))
    return false;
  DType storedType;
  if (!npyParseDescr(header.descr, expected, &storedType, &compute->error))
    return false;
  if (!checkDataSize(&header, storedType, file->size, &compute->error))
    return false;
  Tensor stored;
  if (!loadRowMajor(compute, file, &header, storedType, &stored))
    return false;
  DType resultType = expected == DTYPE_NONE ? storedType : expected;
  bool converted = convert(compute, &stored, resultType, result, note);
  tensorRelease(&stored);
  return converted;
}

bool npyRead(Compute *compute, const char *path, DType expected, Tensor *result, NpyNote *note) {
  Buffer *file = fileRead(path, &compute->error);
  if (!file)
    return false;
  bool parsed = npyParse(compute, file, expected, result, note);
  bufferRelease(file);
  if (!parsed)
    return FAIL(&compute->error, "%s: %s", path, compute->error.message);
  return true;
}
