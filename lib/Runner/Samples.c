#include "Runner/Samples.h"

#include "Formats/Npy/Npy.h"

#include <math.h>

// Integer arguments are often indices, so random ones stay below this.
enum { INTEGER_LIMIT = 4 };

typedef struct ArgumentText {
  char text[128];
} ArgumentText;

// "argument 0 ('x') of @main"
static ArgumentText describeArgument(const Program *program, size_t index) {
  MlirLocation location = mlirValueGetLocation(programArgument(program, index));
  const char *function = stringOr(program->function, "sym_name", "");
  ArgumentText result;
  if (mlirLocationIsAName(location))
    snprintf(result.text, sizeof result.text, "argument %zu ('%s') of @%s", index,
             mlirIdentifierStr(mlirLocationNameGetName(location)).data, function);
  else
    snprintf(result.text, sizeof result.text, "argument %zu of @%s", index, function);
  return result;
}

static MlirType argumentType(const Program *program, size_t index) {
  return mlirValueGetType(programArgument(program, index));
}

static MlirType otherType(Programs programs, size_t index) {
  return argumentType(programs.reference ? programs.reference : programs.model, index);
}

bool checkArgumentsAgree(Programs programs, Error *error) {
  size_t count = programArgumentCount(programs.model);
  if (count != programArgumentCount(programs.reference))
    return FAIL(error, "the model takes %zu arguments, but the reference takes %zu", count,
                programArgumentCount(programs.reference));
  for (size_t i = 0; i < count; ++i) {
    Shape shape;
    if (runtimeShape(argumentType(programs.model, i), &shape) &&
        !shapeFitsType(&shape, otherType(programs, i)))
      return FAIL(error, "%s is %s in the model, but %s in the reference",
                  describeArgument(programs.model, i).text,
                  typeText(argumentType(programs.model, i)).text,
                  typeText(otherType(programs, i)).text);
  }
  return true;
}

size_t countSamples(const Program *program, size_t fileCount, Error *error) {
  size_t count = programArgumentCount(program);
  if (!fileCount)
    return 1;
  if (!count)
    errorSet(error, "@%s has no arguments, so it takes no --input",
             stringOr(program->function, "sym_name", ""));
  else if (fileCount % count)
    errorSet(error, "no --input for %s, which is %s: a sample has %zu inputs, and %zu %s given",
             describeArgument(program, fileCount % count).text,
             typeText(argumentType(program, fileCount % count)).text, count, fileCount,
             fileCount == 1 ? "was" : "were");
  else
    return fileCount / count;
  return 0;
}

static bool checkShape(const Program *program, size_t index, const char *path, const Tensor *tensor,
                       Error *error) {
  Shape shape;
  if (!program || !runtimeShape(argumentType(program, index), &shape) ||
      shapeCompatible(&shape, &tensor->shape))
    return true;
  return FAIL(error, "%s has the shape %s, but %s has the shape %s", path,
              shapeText(&tensor->shape).text, describeArgument(program, index).text,
              shapeText(&shape).text);
}

// A float is read in the wider of the two types, so that rounding it counts as the model's error.
// An integer is read in the narrower, which both can hold.
static DType sharedDType(Programs programs, size_t index) {
  DType first = runtimeDType(argumentType(programs.model, index));
  DType second = runtimeDType(otherType(programs, index));
  if (dtypeIsFloat(first) != dtypeIsFloat(second))
    return dtypeIsFloat(first) ? second : first;
  bool firstIsWider = dtypeBits(first) > dtypeBits(second);
  return firstIsWider == dtypeIsFloat(first) ? first : second;
}

bool readSample(Compute *compute, Programs programs, const char *const *paths, TensorList *sample,
                Text *notes) {
  Error *error = &compute->error;
  for (size_t i = 0; i < programArgumentCount(programs.model); ++i) {
    Tensor tensor;
    NpyNote note = {0};
    if (!npyRead(compute, paths[i], sharedDType(programs, i), &tensor, &note) ||
        !tensorListPush(sample, tensor, error) ||
        !checkShape(programs.model, i, paths[i], &tensor, error) ||
        !checkShape(programs.reference, i, paths[i], &tensor, error))
      return false;
    if (note.text[0])
      textFormat(notes, "%s: note: %s\n", paths[i], note.text);
  }
  return true;
}

// SplitMix64.
static uint64_t drawBits(uint64_t *state) {
  uint64_t bits = *state += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// Box and Muller's transform.
static float drawNormal(uint64_t *state) {
  uint64_t bits = drawBits(state);
  double radius = sqrt(-2 * log(ldexp((double)(bits >> 32) + 1, -32)));
  return (float)(radius * cos(2 * M_PI * ldexp((uint32_t)bits, -32)));
}

// A size that neither program fixes is one.
static bool chooseShape(Programs programs, size_t index, Shape *shape, Error *error) {
  Shape other;
  bool hasOther = runtimeShape(otherType(programs, index), &other);
  if (!runtimeShape(argumentType(programs.model, index), shape)) {
    if (!hasOther)
      return FAIL(error, "%s has no rank, so it needs an --input",
                  describeArgument(programs.model, index).text);
    *shape = other;
  }
  for (int axis = 0; axis < shape->rank; ++axis)
    if (shape->dims[axis] == DYNAMIC)
      shape->dims[axis] = hasOther && other.dims[axis] != DYNAMIC ? other.dims[axis] : 1;
  return true;
}

bool drawSample(Compute *compute, Programs programs, uint64_t seed, TensorList *sample) {
  Error *error = &compute->error;
  for (size_t i = 0; i < programArgumentCount(programs.model); ++i) {
    DType dtype = sharedDType(programs, i);
    Shape shape;
    Tensor tensor;
    if (!chooseShape(programs, i, &shape, error) ||
        !tensorAllocate(&tensor, dtypeIsFloat(dtype) ? DTYPE_F32 : DTYPE_I8, &shape, false, error))
      return false;
    for (int64_t j = 0, count = tensorCount(&tensor); j < count; ++j)
      if (dtypeIsFloat(dtype))
        ((float *)tensor.data)[j] = drawNormal(&seed);
      else
        ((uint8_t *)tensor.data)[j] = drawBits(&seed) % (dtype == DTYPE_I1 ? 2 : INTEGER_LIMIT);
    if (!tensorListPush(sample, tensor, error))
      return false;
  }
  return true;
}
