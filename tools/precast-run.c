// precast-run: runs a model, compares it with another, or records its ranges.
#include "Runner/Session.h"
#include "Translate/ModuleFile.h"
#include "precast/Precast.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <mlir-c/RegisterEverything.h>
#include <stdio.h>

static const char HELP[] =
    "Usage: precast-run MODEL [OPTION]...\n"
    "Runs a model (MLIR text, MLIR bytecode or .tosa) on this processor, and prints its results.\n"
    "\n"
    "  --input X.npy      one for each argument, in order; repeat the set for more samples.\n"
    "                     Without any, the inputs are random\n"
    "  --output Y.npy     write the results instead: one for each result of each sample\n"
    "  --function NAME    the entry (default: @main, or the only public function)\n"
    "  --seed N           of the random inputs (default: 0)\n"
    "  --compare OTHER    run OTHER on the same inputs, and print how far MODEL is from it\n"
    "  --tolerance T      the largest error that passes, relative to the largest value of\n"
    "                     OTHER's result (default: 0.01 for floats, 0 for integers)\n"
    "  --record-ranges    write MODEL with the range that each op produced, for calibration\n"
    "  -o FILE            where --record-ranges writes; a name in .mlirbc gives bytecode\n"
    "  --report PAGE.html write a page of sizes, types, ranges and errors\n"
    "  --help, --version\n"
    "\n"
    "The exit status is 1 for any error, and for a comparison that does not pass.\n"
    "\n"
    "Examples:\n"
    "  precast-run model.mlir --input x.npy --output y.npy\n"
    "  precast-run small.mlir --input x.npy --compare model.mlir --report report.html\n"
    "  precast-run model.mlir --input a.npy --input b.npy --record-ranges -o ranges.mlir\n";

// Past the characters, which stand for short options.
enum { INPUT = 256, OUTPUT, FUNCTION, SEED, COMPARE, TOLERANCE, RECORD_RANGES, REPORT, VERSION };

static const struct option OPTIONS[] = {
    {"input", required_argument, NULL, INPUT},
    {"output", required_argument, NULL, OUTPUT},
    {"function", required_argument, NULL, FUNCTION},
    {"seed", required_argument, NULL, SEED},
    {"compare", required_argument, NULL, COMPARE},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"record-ranges", no_argument, NULL, RECORD_RANGES},
    {"report", required_argument, NULL, REPORT},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

typedef struct Command {
  RunOptions options;
  bool recordsRanges;
  const char *answer; // to print instead of running
} Command;

static bool parseSeed(const char *text, uint64_t *seed, Error *error) {
  char *end;
  errno = 0;
  *seed = strtoull(text, &end, 10);
  return (isdigit((unsigned char)text[0]) && !*end && !errno) ||
         FAIL(error, "--seed takes a whole number from 0 up, not '%s'", text);
}

static bool parseTolerance(const char *text, double *tolerance, Error *error) {
  char *end;
  *tolerance = strtod(text, &end);
  return (end != text && !*end && !isnan(*tolerance) && *tolerance >= 0) ||
         FAIL(error, "--tolerance takes a number from 0 up, such as 1e-3, not '%s'", text);
}

static bool setOnce(const char **option, const char *name, Error *error) {
  if (*option)
    return FAIL(error, "%s is given twice: '%s' and '%s'", name, *option, optarg);
  *option = optarg;
  return true;
}

static bool applyOption(Command *command, int option, const char *word, Error *error) {
  RunOptions *options = &command->options;
  switch (option) {
  case 1: return setOnce(&options->model, "the model", error);
  case INPUT: return VECTOR_PUSH(&options->inputs, optarg) || outOfMemory(error);
  case OUTPUT: return VECTOR_PUSH(&options->outputs, optarg) || outOfMemory(error);
  case FUNCTION: return setOnce(&options->function, "--function", error);
  case COMPARE: return setOnce(&options->reference, "--compare", error);
  case REPORT: return setOnce(&options->reportPath, "--report", error);
  case 'o': return setOnce(&options->rangesPath, "-o", error);
  case SEED: return parseSeed(optarg, &options->seed, error);
  case TOLERANCE:
    options->hasTolerance = true;
    return parseTolerance(optarg, &options->tolerance, error);
  case RECORD_RANGES: command->recordsRanges = true; return true;
  case 'h': command->answer = HELP; return true;
  case VERSION: command->answer = "precast-run " PRECAST_VERSION "\n"; return true;
  case ':': return FAIL(error, "%s needs a value", word);
  default: return FAIL(error, "unknown option '%s'", word);
  }
}

static bool checkCommand(const Command *command, Error *error) {
  const RunOptions *options = &command->options;
  if (!options->model)
    return FAIL(error, "no model is given");
  if (command->recordsRanges && !options->rangesPath)
    return FAIL(error, "--record-ranges needs -o FILE");
  if (options->rangesPath && !command->recordsRanges)
    return FAIL(error, "-o goes with --record-ranges; results are written with --output");
  return !options->hasTolerance || options->reference ||
         FAIL(error, "--tolerance goes with --compare");
}

static bool parseCommand(int argc, char **argv, Command *command, Error *error) {
  for (;;) {
    const char *word = argv[optind];
    int option = getopt_long(argc, argv, "-:ho:", OPTIONS, NULL);
    if (option == -1)
      break;
    if (!applyOption(command, option, word, error))
      return false;
  }
  // What follows "--".
  while ((optarg = argv[optind++]))
    if (!setOnce(&command->options.model, "the model", error))
      return false;
  return command->answer || checkCommand(command, error);
}

static bool run(const RunOptions *options) {
  mlirRegisterAllPasses();
  precastRegisterPasses();
  MlirContext context = createToolContext(precastRegisterDialects);
  bool ok = runSession(context, options);
  mlirContextDestroy(context);
  return ok;
}

int main(int argc, char **argv) {
  Command command = {0};
  Error error;
  bool ok = parseCommand(argc, argv, &command, &error);
  if (!ok)
    fprintf(stderr, "error: %s\nSee precast-run --help.\n", error.message);
  else if (command.answer)
    fputs(command.answer, stdout);
  else
    ok = run(&command.options);
  VECTOR_FREE(&command.options.inputs);
  VECTOR_FREE(&command.options.outputs);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
