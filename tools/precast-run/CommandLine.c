// Each option is checked alone. The rules between options come last, and not at all if --help or
// --version was given.
#include "CommandLine.h"

#include "Support/Checked.h"
#include "Support/Path.h"
#include "common/Words.h"

#include <ctype.h>
#include <errno.h>

static const char HELP[] =
    "Usage: precast-run MODEL [OPTION]...\n"
    "Runs a model (MLIR text, MLIR bytecode or .tosa) on this processor, and prints its results.\n"
    "Warns of the first value that goes NaN or inf, unless it is a mask.\n"
    "\n"
    "  --input X.npy      one for each argument, in order; repeat the set for more samples.\n"
    "                     Without any, the inputs are random\n"
    "  --output Y.npy     write the results instead: one for each result of each sample\n"
    "  --function NAME    the entry (default: @main, or the only public function)\n"
    "  --seed N           of the random inputs (default: 0)\n"
    "  --compare OTHER    run OTHER on the same inputs, and print how far MODEL is from it\n"
    "  --tolerance T      the largest error that passes, relative to the largest value of\n"
    "                     OTHER's result (default: 0.01 for floats, 0 for integers)\n"
    "  --max-channel-error T\n"
    "                     the same for each channel, relative to its own largest (default: any)\n"
    "  --max-kl K         the largest mean KL divergence that passes, for logits (default: any)\n"
    "  --axis N           the results' axis of channels and classes (default: the last, and for\n"
    "                     channels also axis 1)\n"
    "  --record-ranges    write MODEL with the range of each op and argument, for calibration\n"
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

enum {
  OPTION_INPUT = FIRST_LONG_OPTION,
  OPTION_OUTPUT,
  OPTION_FUNCTION,
  OPTION_SEED,
  OPTION_COMPARE,
  OPTION_TOLERANCE,
  OPTION_MAX_CHANNEL_ERROR,
  OPTION_MAX_KL,
  OPTION_AXIS,
  OPTION_RECORD_RANGES,
  OPTION_REPORT,
  OPTION_VERSION,
};

static const struct option LONG_OPTIONS[] = {
    WITH_VALUE("input", OPTION_INPUT),
    WITH_VALUE("output", OPTION_OUTPUT),
    WITH_VALUE("function", OPTION_FUNCTION),
    WITH_VALUE("seed", OPTION_SEED),
    WITH_VALUE("compare", OPTION_COMPARE),
    WITH_VALUE("tolerance", OPTION_TOLERANCE),
    WITH_VALUE("max-channel-error", OPTION_MAX_CHANNEL_ERROR),
    WITH_VALUE("max-kl", OPTION_MAX_KL),
    WITH_VALUE("axis", OPTION_AXIS),
    WITHOUT_VALUE("record-ranges", OPTION_RECORD_RANGES),
    WITH_VALUE("report", OPTION_REPORT),
    WITHOUT_VALUE("help", OPTION_HELP),
    WITHOUT_VALUE("version", OPTION_VERSION),
    {.name = NULL},
};

typedef struct Parser {
  Command *command;
  bool sawRecordRanges;
  const char *comparisonOption; // the last that needs --compare
  Error *error;
} Parser;

static bool parseSeed(const char *text, uint64_t *seed, Error *error) {
  char *end;
  errno = 0;
  *seed = strtoull(text, &end, 10);
  // strtoull would also take a sign, and spaces.
  if (!isdigit((unsigned char)text[0]) || *end || errno)
    return FAIL(error, "--seed takes a whole number from 0 up, not '%s'", text);
  return true;
}

static bool parseComparisonLimit(Parser *parser, const char *name, const char *text,
                                 double *limit) {
  parser->comparisonOption = name;
  return parseLimit(name, text, limit, parser->error);
}

static bool parseTolerance(Parser *parser, const char *text) {
  Tolerance *tolerance = &parser->command->options.tolerance;
  if (!parseComparisonLimit(parser, "--tolerance", text, &tolerance->floats))
    return false;
  tolerance->integers = tolerance->floats;
  return true;
}

static bool parseAxis(Parser *parser, const char *text) {
  parser->comparisonOption = "--axis";
  char *end;
  long long axis = strtoll(text, &end, 10);
  if (end == text || *end || axis < -MAX_RANK || axis >= MAX_RANK)
    return FAIL(parser->error, "--axis takes a whole number from %d to %d, not '%s'", -MAX_RANK,
                MAX_RANK - 1, text);
  parser->command->options.channelAxis = (NamedAxis){.isGiven = true, .axis = axis};
  return true;
}

static bool addPath(PathList *paths, const char *path, Error *error) {
  if (!VECTOR_PUSH(paths, path))
    return outOfMemory(error);
  return true;
}

static bool applyOption(void *opaque, int key, const char *value, Error *error) {
  Parser *parser = opaque;
  Command *command = parser->command;
  RunOptions *options = &command->options;
  switch (key) {
  case OPTION_INPUT: return addPath(&options->inputs, value, error);
  case OPTION_OUTPUT: return addPath(&options->outputs, value, error);
  case OPTION_FUNCTION: return setOnce(&options->function, "--function", value, error);
  case OPTION_COMPARE: return setOnce(&options->referencePath, "--compare", value, error);
  case OPTION_REPORT: return setOnce(&options->reportPath, "--report", value, error);
  case OPTION_OUTPUT_FILE: return setOnce(&options->rangesPath, "-o", value, error);
  case OPTION_SEED: return parseSeed(value, &options->seed, error);
  case OPTION_TOLERANCE: return parseTolerance(parser, value);
  case OPTION_MAX_CHANNEL_ERROR:
    return parseComparisonLimit(parser, "--max-channel-error", value, &options->tolerance.channels);
  case OPTION_MAX_KL:
    return parseComparisonLimit(parser, "--max-kl", value, &options->tolerance.divergence);
  case OPTION_AXIS: return parseAxis(parser, value);
  case OPTION_RECORD_RANGES: parser->sawRecordRanges = true; return true;
  case OPTION_HELP: command->answer = HELP; return true;
  case OPTION_VERSION: command->answer = "precast-run " PRECAST_VERSION "\n"; return true;
  default: return setOnce(&options->modelPath, "the model", value, error);
  }
}

static bool checkOutputsDiffer(const RunOptions *options, Error *error) {
  const char *others[] = {options->rangesPath, options->reportPath};
  size_t count = options->outputs.count;
  PathList paths = {0};
  bool success = true;
  for (size_t i = 0; success && i < count + COUNT_OF(others); ++i) {
    const char *path = i < count ? options->outputs.items[i] : others[i - count];
    success = !path || addPath(&paths, path, error);
  }
  const char *repeated = success ? findRepeatedOutput(paths.items, paths.count) : NULL;
  VECTOR_FREE(&paths);
  if (repeated)
    return FAIL(error, "%s is given for two outputs", repeated);
  return success;
}

static bool checkCombination(const Parser *parser) {
  const RunOptions *options = &parser->command->options;
  Error *error = parser->error;
  if (!options->modelPath)
    return FAIL(error, "no model is given");
  if (parser->sawRecordRanges && !options->rangesPath)
    return FAIL(error, "--record-ranges needs -o FILE");
  if (options->rangesPath && !parser->sawRecordRanges)
    return FAIL(error, "-o goes with --record-ranges; results are written with --output");
  if (parser->comparisonOption && !options->referencePath)
    return FAIL(error, "%s goes with --compare", parser->comparisonOption);
  return checkOutputsDiffer(options, error);
}

bool parseCommand(int argc, char **argv, Command *command, Error *error) {
  *command = (Command){.options = {.tolerance = DEFAULT_TOLERANCE}};
  Parser parser = {.command = command, .error = error};
  if (!readWords(argc, argv, LONG_OPTIONS, applyOption, &parser, error))
    return false;
  if (command->answer)
    return true;
  return checkCombination(&parser);
}

void commandFree(Command *command) {
  VECTOR_FREE(&command->options.inputs);
  VECTOR_FREE(&command->options.outputs);
}
