#include "Formats/Npy/Npy.h"

#include "Formats/Npy/NpyHeader.h"
#include "Numeric/Convert.h"
#include "Numeric/Movement.h"
#include "Support/Checked.h"
#include "Support/File.h"

#include <inttypes.h>
#include <string.h>

#define NIBBLE_DTYPES (ONLY(I4) | ONLY(U4))

// The types that a descr names by itself, without its byte order. ml_dtypes calls f8E5M2 "f1".
static const char *const CODES[DTYPE_COUNT] = {
    [DTYPE_I1] = "b1",  [DTYPE_I8] = "i1",     [DTYPE_I16] = "i2", [DTYPE_I32] = "i4",
    [DTYPE_I64] = "i8", [DTYPE_U8] = "u1",     [DTYPE_U16] = "u2", [DTYPE_U32] = "u4",
    [DTYPE_U64] = "u8", [DTYPE_F8E5M2] = "f1", [DTYPE_F16] = "f2", [DTYPE_BF16] = "V2",
    [DTYPE_F32] = "f4", [DTYPE_F64] = "f8"};

// The type that stands in for one that NumPy lacks.
static DType carrierOf(DType dtype) {
  switch (dtype) {
  case DTYPE_I4: return DTYPE_I8;
  case DTYPE_U4: return DTYPE_U8;
  case DTYPE_I48: return DTYPE_I64;
  default: return dtype;
  }
}

static bool findStoredType(const char *descr, DType expected, DType *stored, Error *error) {
  const char *code = descr + (*descr && strchr("<>|=", *descr));
  bool rawBytes = strcmp(code, "V1") == 0;
  *stored = expected;
  if (dtypeIn(expected, FP8_DTYPES) && (rawBytes || strcmp(code, "u1") == 0))
    return true;
  if (rawBytes)
    return dtypeIn(expected, NIBBLE_DTYPES) ||
           FAIL(error, "the array holds raw bytes ('%s'), which can only be read as fp8 or i4",
                descr);
  if (expected == DTYPE_BF16 && strcmp(code, "u2") == 0)
    return FAIL(error, "a uint16 array could hold numbers or the bits of bf16; save it as float32 "
                       "or as ml_dtypes.bfloat16");
  for (*stored = DTYPE_I1; *stored < DTYPE_COUNT; ++*stored)
    if (CODES[*stored] && strcmp(code, CODES[*stored]) == 0)
      return true;
  if (*code == 'O')
    return FAIL(error, "the array holds pickled objects, which are never loaded");
  return FAIL(error, "the element type '%s' is not a bool, an integer or a float of up to 64 bits",
              descr);
}

static bool checkDataSize(const NpyHeader *header, DType dtype, size_t fileSize, Error *error) {
  // Strides must not overflow either, even where a zero makes the array empty.
  int64_t bytes = dtypeSize(dtype);
  for (int i = 0; i < header->shape.rank; ++i)
    if (!checkedMultiply(bytes, maxInt(header->shape.dims[i], 1), &bytes))
      return FAIL(error, "the size of the shape %s overflows", shapeText(&header->shape).text);
  size_t needed = shapeCount(&header->shape) ? (size_t)bytes : 0;
  size_t present = fileSize - header->dataOffset;
  return present == needed ||
         FAIL(error, "the file is %s: %s of shape %s takes %zu bytes, but there are %zu",
              present < needed ? "truncated" : "too long", dtypeName(dtype),
              shapeText(&header->shape).text, needed, present);
}

static void copyNormalized(const uint8_t *source, bool bigEndian, Tensor *result) {
  uint8_t *bytes = result->data;
  // Sizes are powers of two, so this mirrors a byte's place in its element.
  int64_t mirror = bigEndian ? dtypeSize(result->dtype) - 1 : 0;
  uint8_t mask = dtypeIn(result->dtype, NIBBLE_DTYPES) ? 0x0F : 0xFF;
  for (int64_t i = 0, count = tensorBytes(result); i < count; ++i)
    bytes[i] = result->dtype == DTYPE_I1 ? source[i] != 0 : source[i ^ mirror] & mask;
}

static bool loadElements(Buffer *file, const NpyHeader *header, DType dtype, const Shape *shape,
                         Tensor *result, Error *error) {
  uint8_t *data = (uint8_t *)file->data + header->dataOffset;
  bool bigEndian = header->descr[0] == '>';
  if (!bigEndian && dtypeBits(dtype) >= 8 && header->dataOffset % (size_t)dtypeSize(dtype) == 0) {
    *result = (Tensor){dtype, *shape, false, data, bufferRetain(file)};
    return true;
  }
  if (!tensorAllocate(result, dtype, shape, false, error))
    return false;
  copyNormalized(data, bigEndian, result);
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
  Tensor stored = {0};
  bool ok = loadElements(file, header, dtype, &storedShape, &stored, &compute->error) &&
            tensorTranspose(compute, &stored, &reversal, result);
  tensorRelease(&stored);
  return ok;
}

static bool checkIntegersFit(const Tensor *source, DType to, Error *error) {
  for (int64_t i = 0, count = tensorCount(source); i < count; ++i) {
    int64_t value = tensorGetInteger(source, i);
    bool negative = value < 0 && source->dtype != DTYPE_U64;
    uint64_t magnitude = negative ? 0 - (uint64_t)value : (uint64_t)value;
    bool fits = dtypeIsFloat(to) ? (double)magnitude <= dtypeMax(to)
                : negative       ? value >= dtypeMinInteger(to)
                                 : magnitude <= dtypeMaxInteger(to);
    if (!fits)
      return FAIL(error, "element %" PRId64 " is %s%" PRIu64 ", which does not fit %s", i,
                  negative ? "-" : "", magnitude, dtypeName(to));
  }
  return true;
}

static bool convert(Compute *compute, const Tensor *source, DType to, Tensor *result,
                    NpyNote *note) {
  DType from = source->dtype;
  if (dtypeIsFloat(from) && !dtypeIsFloat(to))
    return FAIL(&compute->error, "the array holds %s, but %s is needed", dtypeName(from),
                dtypeName(to));
  if (!dtypeIsFloat(from) && from != to && !checkIntegersFit(source, to, &compute->error))
    return false;
  Losses losses;
  if (!tensorConvert(compute, source, to, CONVERT_ROUND, result, &losses))
    return false;
  if (!note || from == to || from == carrierOf(to))
    return true;
  int length = snprintf(note->text, sizeof note->text, "converted from %s to %s", dtypeName(from),
                        dtypeName(to));
  if (losses.overflowed)
    snprintf(note->text + length, sizeof note->text - (size_t)length,
             "; %" PRId64 " of its values overflowed", losses.overflowed);
  return true;
}

bool npyParse(Compute *compute, Buffer *file, DType expected, Tensor *result, NpyNote *note) {
  if (note)
    note->text[0] = '\0';
  NpyHeader header;
  DType dtype;
  Tensor stored = {0};
  bool ok = npyParseHeader(file->data, file->size, &header, &compute->error) &&
            findStoredType(header.descr, expected, &dtype, &compute->error) &&
            checkDataSize(&header, dtype, file->size, &compute->error) &&
            loadRowMajor(compute, file, &header, dtype, &stored) &&
            convert(compute, &stored, expected ? expected : dtype, result, note);
  tensorRelease(&stored);
  return ok;
}

bool npyRead(Compute *compute, const char *path, DType expected, Tensor *result, NpyNote *note) {
  Buffer *file = fileRead(path, &compute->error);
  if (!file)
    return false;
  bool ok = npyParse(compute, file, expected, result, note);
  bufferRelease(file);
  return ok || FAIL(&compute->error, "%s: %s", path, compute->error.message);
}

static void printHeader(FILE *stream, DType dtype, const Shape *shape) {
  enum { PREFIX = 10, ALIGNMENT = 64 };
  // NumPy cannot load ml_dtypes' "f1", and Arm's tools take f8E5M2 only as "u1".
  const char *code = dtype == DTYPE_F8E4M3 ? "V1" : dtype == DTYPE_F8E5M2 ? "u1" : CODES[dtype];
  char text[ALIGNMENT + sizeof(ShapeText)];
  int length = snprintf(text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                        code[0] == 'V' || dtypeSize(dtype) > 1 ? '<' : '|', code);
  for (int i = 0; i < shape->rank; ++i)
    length += snprintf(text + length, sizeof text - (size_t)length, "%s%" PRId64, i ? ", " : "",
                       shape->dims[i]);
  length +=
      snprintf(text + length, sizeof text - (size_t)length, "%s), }", shape->rank == 1 ? "," : "");
  int padded = (int)divideUp(PREFIX + length + 1, ALIGNMENT) * ALIGNMENT - PREFIX;
  fprintf(stream, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, padded & 0xFF, padded >> 8, padded - 1, text);
}

void npyPrint(FILE *stream, const Tensor *tensor) {
  DType carrier = carrierOf(tensor->dtype);
  size_t size = (size_t)dtypeSize(carrier);
  printHeader(stream, carrier, &tensor->shape);
  if (carrier == tensor->dtype && !tensor->splat) {
    if (tensorCount(tensor))
      fwrite(tensor->data, size, (size_t)tensorCount(tensor), stream);
    return;
  }
  for (int64_t i = 0, count = tensorCount(tensor); i < count && !ferror(stream); ++i) {
    int64_t widened = carrier == tensor->dtype ? 0 : tensorGetInteger(tensor, i);
    fwrite(carrier == tensor->dtype ? tensorAt(tensor, i) : &widened, size, 1, stream);
  }
}

bool npyWrite(const char *path, const Tensor *tensor, Error *error) {
  OutputFile file;
  if (!outputOpen(&file, path, error))
    return false;
  npyPrint(file.stream, tensor);
  return outputCommit(&file, error);
}
