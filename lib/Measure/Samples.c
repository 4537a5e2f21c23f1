// Each answer comes from an argument's two declared types. A model without a reference is compared
// with itself, which spares every function a second case.
#include "Measure/Samples.h"

#include <assert.h>

static MlirType modelType(ProgramPair programs, size_t argument) {
  return programArgumentType(programs.model, argument);
}

static MlirType referenceType(ProgramPair programs, size_t argument) {
  return programArgumentType(programs.reference ? programs.reference : programs.model, argument);
}

static bool checkArgumentAgrees(ProgramPair programs, size_t argument, Error *error) {
  MlirType ours = modelType(programs, argument);
  MlirType theirs = referenceType(programs, argument);
  Shape shape;
  if (!runtimeShape(ours, &shape) || shapeFitsType(&shape, theirs))
    return true;
  return FAIL(error, "%s is %s in the model, but %s in the reference",
              programArgumentText(programs.model, argument).text, typeText(ours).text,
              typeText(theirs).text);
}

bool checkProgramsAgree(ProgramPair programs, Error *error) {
  assert(programs.reference);
  size_t results = programResultCount(programs.model);
  if (results != programResultCount(programs.reference))
    return FAIL(error, "the model has %zu results, but the reference has %zu", results,
                programResultCount(programs.reference));
  size_t arguments = programArgumentCount(programs.model);
  if (arguments != programArgumentCount(programs.reference))
    return FAIL(error, "the model takes %zu arguments, but the reference takes %zu", arguments,
                programArgumentCount(programs.reference));
  for (size_t i = 0; i < arguments; ++i)
    if (!checkArgumentAgrees(programs, i, error))
      return false;
  return true;
}

DType sampleDType(ProgramPair programs, size_t argument) {
  DType ours = runtimeDType(modelType(programs, argument));
  DType theirs = runtimeDType(referenceType(programs, argument));
  // Of a float and an integer, both can hold the integer.
  if (dtypeIsFloat(ours) != dtypeIsFloat(theirs))
    return dtypeIsFloat(ours) ? theirs : ours;
  bool oursIsWider = dtypeBits(ours) > dtypeBits(theirs);
  if (dtypeIsFloat(ours))
    return oursIsWider ? ours : theirs;
  return oursIsWider ? theirs : ours;
}

bool smallestSampleShape(ProgramPair programs, size_t argument, Shape *shape) {
  Shape ours;
  Shape theirs;
  bool oursIsRanked = runtimeShape(modelType(programs, argument), &ours);
  bool theirsIsRanked = runtimeShape(referenceType(programs, argument), &theirs);
  if (!oursIsRanked && !theirsIsRanked)
    return false;
  *shape = oursIsRanked ? ours : theirs;
  for (int axis = 0; axis < shape->rank; ++axis) {
    if (shape->dims[axis] == DYNAMIC && theirsIsRanked)
      shape->dims[axis] = theirs.dims[axis];
    if (shape->dims[axis] == DYNAMIC)
      shape->dims[axis] = 1;
  }
  return true;
}

static bool checkShapeFits(const Program *program, size_t argument, const Shape *shape,
                           const char *name, Error *error) {
  Shape declared;
  if (!runtimeShape(programArgumentType(program, argument), &declared) ||
      shapeCompatible(&declared, shape))
    return true;
  return FAIL(error, "%s has the shape %s, but %s has the shape %s", name, shapeText(shape).text,
              programArgumentText(program, argument).text, shapeText(&declared).text);
}

bool checkSampleShape(ProgramPair programs, size_t argument, const Shape *shape, const char *name,
                      Error *error) {
  if (!checkShapeFits(programs.model, argument, shape, name, error))
    return false;
  if (!programs.reference)
    return true;
  return checkShapeFits(programs.reference, argument, shape, name, error);
}
