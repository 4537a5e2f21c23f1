// A walk over the entry function, and over each function that the walk finds a call of.
#include "Execute/Steps/Survey.h"

#include "Execute/Steps/ControlFlow.h"
#include "Execute/Steps/RunOp.h"

typedef struct Survey {
  Interpreter *in;
  OpList functions;
  Map seen;
} Survey;

// Whatever is missed for lack of memory is compiled when it runs.
static void surveyLater(Survey *survey, MlirOperation function) {
  if (!function.ptr || mapGet(&survey->seen, function.ptr, false))
    return;
  if (mapSet(&survey->seen, function.ptr, true))
    (void)VECTOR_PUSH(&survey->functions, function);
}

static bool isTerminator(MlirOperation op) {
  return mlirBlockGetTerminator(mlirOperationGetBlock(op)).ptr == op.ptr || isForeignTerminator(op);
}

static MlirWalkResult surveyOp(MlirOperation op, void *opaque) {
  Survey *survey = opaque;
  if (isFunctionOp(op) || isTerminator(op))
    return MlirWalkResultAdvance;
  ++survey->in->opCount;
  Action action = chooseAction(survey->in, op);
  if (action == ACTION_CALL)
    surveyLater(survey, calleeOf(survey->in, op));
  if (action != ACTION_COMPILE && action != ACTION_EVALUATE)
    return MlirWalkResultAdvance;
  MlirOperation site = action == ACTION_COMPILE ? op : findRegionSite(op);
  if (site.ptr)
    jitAnnounce(survey->in->jit, site);
  // A kernel includes its op's regions.
  return MlirWalkResultSkip;
}

void compileAhead(Interpreter *in) {
  Survey survey = {.in = in};
  surveyLater(&survey, in->function);
  for (size_t i = 0; i < survey.functions.count; ++i)
    mlirOperationWalk(survey.functions.items[i], surveyOp, &survey, MlirWalkPreOrder);
  jitCompileAnnounced(in->jit);
  VECTOR_FREE(&survey.functions);
  mapFree(&survey.seen);
}
