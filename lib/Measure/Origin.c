#include "Measure/Origin.h"

#include "IR/Location.h"

MlirLocation originOf(MlirValue value) { return innermostLastPart(mlirValueGetLocation(value)); }

void describeOrigin(MlirValue value, Text *text) {
  describeLocation(mlirValueGetLocation(value), text);
}

void describeValueAndOrigin(MlirValue value, Text *text) {
  MlirOperation op = definingOp(value);
  if (op.ptr)
    textFormat(text, "'%s' at ", opName(op));
  else
    textFormat(text, "argument %d at ", (int)mlirBlockArgumentGetArgNumber(value));
  describeOrigin(value, text);
}
