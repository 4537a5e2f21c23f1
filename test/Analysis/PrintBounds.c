// Prints the bounds of a module's values, one a line in program order, under MLIR's names for them.
//
//   test-print-bounds FILE [OPTION...]
//
//   --narrow=TYPE        any op without precast.keep may move to this type
//   --accumulate-narrow  and so may its accumulator
//   --convert-io         and so may the arguments of public functions
//   --trust-records      take recorded ranges for bounds
//   --small-weights      do not read large constants
//   --exact              print every digit
//   --rough              print three digits, which hides the rounding of f32
//
// An op's finding follows the bound of each result. What is known of channels has lines of its own:
//
//   @main
//     %arg0 argument: [-1, 1] looseness 0
//     %0 tosa.log: [-103.279, 0] nan -inf looseness 0, peak 103.279 looseness 0, hazard domain
//     %1 tosa.mul: [-4, 4] looseness 1, peak 4 looseness 1
//       channels along 2: [-2, 2] [-4, 4]
//       ball: (0, 2, 1e-07) (0, 4, 2e-07)
//       sum along 1: 1
//
// A ball has each channel's centre, reach and error.
#include "Analysis/Bounds/Bounds.h"
#include "IR/Marks.h"
#include "Translate/ModuleFile.h"
#include "common/LoadModel.h"
#include "common/ToolContext.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Printer {
  BoundsOptions options;
  int digits;
  Graph graph;
  Bounds bounds;
  MlirAsmState names;
} Printer;

static const char *const HAZARD_NAMES[] = {[HAZARD_OVERFLOW] = "overflow",
                                           [HAZARD_DOMAIN] = "domain",
                                           [HAZARD_UNKNOWN] = "unknown",
                                           [HAZARD_CHOICE] = "choice"};

static void printExtent(const Printer *printer, Extent extent) {
  if (extent.low > extent.high) {
    printf(" []");
    return;
  }
  // Adding zero takes the sign from a negative zero.
  printf(" [%.*g, %.*g]", printer->digits, extent.low + 0.0, printer->digits, extent.high + 0.0);
}

static void printFinding(const Printer *printer, Finding finding) {
  printf(", peak %.*g looseness %d", printer->digits, finding.peak, finding.peakLooseness);
  if (finding.isPinned)
    printf(", pinned");
  if (finding.hazard != HAZARD_NONE)
    printf(", hazard %s", HAZARD_NAMES[finding.hazard]);
}

static void printChannels(const Printer *printer, const Bound *bound) {
  printf("    channels along %d:", bound->axis);
  for (int64_t i = 0; i < bound->channelCount; ++i)
    printExtent(printer, bound->channels[i].extent);
  printf("\n");
  if (!bound->hasReach)
    return;
  int digits = printer->digits;
  printf("    ball:");
  for (int64_t i = 0; i < bound->channelCount; ++i) {
    Channel channel = bound->channels[i];
    printf(" (%.*g, %.*g, %.*g)", digits, channel.centre, digits, channel.reach, digits,
           channel.error);
  }
  printf("\n");
}

static void printValue(const Printer *printer, MlirValue value) {
  MlirOperation op = definingOp(value);
  Bound bound = boundOf(&printer->bounds, value);
  printf("  ");
  mlirValuePrintAsOperand(value, printer->names, writeToStream, stdout);
  printf(" %s:", op.ptr ? opName(op) : "argument");
  printExtent(printer, bound.extent);
  if (bound.specials & MAY_BE_NAN)
    printf(" nan");
  if (bound.specials & MAY_BE_MINUS_INFINITY)
    printf(" -inf");
  if (bound.specials & MAY_BE_PLUS_INFINITY)
    printf(" +inf");
  if (bound.looseness >= UNANCHORED)
    printf(" unanchored");
  else
    printf(" looseness %d", bound.looseness);
  if (op.ptr)
    printFinding(printer, findingAt(&printer->bounds, op));
  printf("\n");
  if (bound.channels)
    printChannels(printer, &bound);
  if (bound.sumLimit > 0)
    printf("    sum along %d: %.*g\n", bound.sumAxis, printer->digits, bound.sumLimit);
}

static void printArguments(const Printer *printer, MlirRegion region) {
  for (MlirBlock block = mlirRegionGetFirstBlock(region); block.ptr;
       block = mlirBlockGetNextInRegion(block))
    for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i)
      printValue(printer, mlirBlockGetArgument(block, i));
}

// Its results, and then the arguments of its regions.
static void printOp(Printer *printer, MlirOperation op) {
  const OpInfo *info = infoOf(&printer->graph, op);
  if (info->role == ROLE_FUNCTION)
    printf("@%s\n", stringOr(op, "sym_name", ""));
  for (int i = 0; i < resultCount(op); ++i)
    printValue(printer, mlirOperationGetResult(op, i));
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); ++i)
    printArguments(printer, mlirOperationGetRegion(op, i));
}

static bool printModule(Printer *printer, MlirOperation module) {
  RunState run = {0};
  bool success = graphOpen(&printer->graph, module, CHOOSE_AS_SOURCES, &run) &&
                 analyzeBounds(&printer->bounds, &printer->graph, printer->options);
  if (success) {
    MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
    printer->names = mlirAsmStateCreateForOperation(module, flags);
    for (size_t i = 0; i < printer->graph.ops.count; ++i)
      printOp(printer, printer->graph.ops.items[i]);
    mlirAsmStateDestroy(printer->names);
    mlirOpPrintingFlagsDestroy(flags);
  }
  boundsRelease(&printer->bounds);
  return graphClose(&printer->graph) && success;
}

static bool isNotKept(const void *policy, MlirOperation op) {
  (void)policy;
  return !isMarkedKeep(op);
}

static bool readOption(Printer *printer, const char *option) {
  Narrowing *narrowing = &printer->options.narrowing;
  if (strcmp(option, "--narrow=f16") == 0)
    narrowing->type = DTYPE_F16;
  else if (strcmp(option, "--narrow=bf16") == 0)
    narrowing->type = DTYPE_BF16;
  else if (strcmp(option, "--accumulate-narrow") == 0)
    narrowing->accumulatesNarrow = true;
  else if (strcmp(option, "--convert-io") == 0)
    narrowing->narrowsSignatures = true;
  else if (strcmp(option, "--trust-records") == 0)
    printer->options.trustsRecords = true;
  else if (strcmp(option, "--small-weights") == 0)
    printer->options.effort = READ_SMALL_WEIGHTS;
  else if (strcmp(option, "--exact") == 0)
    printer->digits = 17;
  else if (strcmp(option, "--rough") == 0)
    printer->digits = 3;
  else
    return false;
  return true;
}

int main(int argc, char **argv) {
  Printer printer = {.options = {.effort = READ_ALL_WEIGHTS, .narrowing.mayMove = isNotKept},
                     .digits = 6};
  bool isUnderstood = argc > 1;
  for (int i = 2; isUnderstood && i < argc; ++i)
    isUnderstood = readOption(&printer, argv[i]);
  if (!isUnderstood) {
    fprintf(stderr, "usage: test-print-bounds FILE [OPTION...]; PrintBounds.c lists the options\n");
    return EXIT_FAILURE;
  }
  MlirContext context = createToolContext();
  MlirModule module = loadModel(context, argv[1]);
  bool success = module.ptr && printModule(&printer, mlirModuleGetOperation(module));
  if (module.ptr)
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
