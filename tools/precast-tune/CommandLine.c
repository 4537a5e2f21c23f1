// Each option is checked alone, and the rules between them come last.
#include "CommandLine.h"

#include "Support/Checked.h"
#include "Support/Path.h"
#include "Transforms/Options.h"
#include "Translate/ModuleFile.h"
#include "common/Words.h"

static const char HELP[] =
    "Usage: precast-tune MODEL --input X.npy... BUDGET -o OUTPUT [OPTION]...\n"
    "Finds the smallest form of a model within an error budget. Each layer computes in f32, f16 "
    "or\n"
    "bf16, and stores its weight in 16, 8 or 4 bits.\n"
    "\n"
    "  --input X.npy      one for each argument, in order; repeat the set for more samples. Every\n"
    "                     fourth sample is kept aside to check the budget; give at least 16\n"
    "  --max-error E      the largest error, relative to the largest value of its result\n"
    "  --max-kl K         the largest mean KL divergence, for logits\n"
    "  --max-bytes SIZE   the largest .mlirbc file, such as 100M (K, M and G count by 1024)\n"
    "  -o FILE            the tuned model; a name in .mlirbc gives bytecode\n"
    "  --plan FILE        write each layer's choice as JSON, for precast-optimize{plan=FILE}\n"
    "  --report PAGE.html write a page with size against error, and each layer's choice\n"
    "  --precision TYPE   f32, f16 or bf16: what layers compute in (default: the search chooses)\n"
    "  --group N          the values that share a scale: a number, or channel (default: 32)\n"
    "  --function NAME    the entry (default: @main, or the only public function)\n"
    "  --help, --version\n"
    "\n"
    "The exit status is 1 for any error, and for a budget that cannot be met.\n"
    "\n"
    "Example:\n"
    "  precast-tune model.mlirbc --input a.npy --input b.npy --max-error=0.01 -o small.mlirbc\n";

enum {
  OPTION_INPUT = FIRST_LONG_OPTION,
  OPTION_MAX_ERROR,
  OPTION_MAX_KL,
  OPTION_MAX_BYTES,
  OPTION_PLAN,
  OPTION_REPORT,
  OPTION_PRECISION,
  OPTION_GROUP,
  OPTION_FUNCTION,
  OPTION_VERSION,
};

static const struct option LONG_OPTIONS[] = {
    WITH_VALUE("input", OPTION_INPUT),         WITH_VALUE("max-error", OPTION_MAX_ERROR),
    WITH_VALUE("max-kl", OPTION_MAX_KL),       WITH_VALUE("max-bytes", OPTION_MAX_BYTES),
    WITH_VALUE("plan", OPTION_PLAN),           WITH_VALUE("report", OPTION_REPORT),
    WITH_VALUE("precision", OPTION_PRECISION), WITH_VALUE("group", OPTION_GROUP),
    WITH_VALUE("function", OPTION_FUNCTION),   WITHOUT_VALUE("help", OPTION_HELP),
    WITHOUT_VALUE("version", OPTION_VERSION),  {.name = NULL},
};

static bool setBudget(TuneCommand *command, BudgetKind kind, const char *name, const char *text,
                      Error *error) {
  if (command->budgetOption)
    return FAIL(error, "give one budget, not both %s and %s", command->budgetOption, name);
  command->budgetOption = name;
  command->request.kind = kind;
  if (kind != BUDGET_BYTES)
    return parseLimit(name, text, &command->request.budget, error);
  int64_t bytes;
  if (!parseBytes((OptionValue){.items = &text, .count = 1}, &bytes, error))
    return FAIL(error, "%s: %s", name, error->message);
  command->request.budget = (double)bytes;
  return true;
}

static bool applyOption(void *opaque, int key, const char *value, Error *error) {
  TuneCommand *command = opaque;
  TuneRequest *request = &command->request;
  switch (key) {
  case OPTION_INPUT: return VECTOR_PUSH(&command->inputs, value) || outOfMemory(error);
  case OPTION_MAX_ERROR: return setBudget(command, BUDGET_ERROR, "--max-error", value, error);
  case OPTION_MAX_KL: return setBudget(command, BUDGET_DIVERGENCE, "--max-kl", value, error);
  case OPTION_MAX_BYTES: return setBudget(command, BUDGET_BYTES, "--max-bytes", value, error);
  case OPTION_OUTPUT_FILE: return setOnce(&command->outputPath, "-o", value, error);
  case OPTION_PLAN: return setOnce(&command->planPath, "--plan", value, error);
  case OPTION_REPORT: return setOnce(&command->reportPath, "--report", value, error);
  case OPTION_FUNCTION: return setOnce(&command->function, "--function", value, error);
  case OPTION_PRECISION:
    return parseType(value, HALF_DTYPES | ONLY(F32), &request->type, error) ||
           FAIL(error, "--precision: %s", error->message);
  case OPTION_GROUP:
    return parseGroup((OptionValue){.items = &value, .count = 1}, &request->group, error) ||
           FAIL(error, "--group: %s", error->message);
  case OPTION_HELP: command->answer = HELP; return true;
  case OPTION_VERSION: command->answer = "precast-tune " PRECAST_VERSION "\n"; return true;
  default: return setOnce(&command->modelPath, "the model", value, error);
  }
}

// The tuned model is not the model whole, so it may not replace that either.
static bool checkOutput(const TuneCommand *command, const char *path, Error *error) {
  bool isRead = isSameFile(path, command->modelPath);
  FOR_EACH (const char *const, input, &command->inputs)
    isRead |= isSameFile(path, *input);
  if (isRead)
    return FAIL(error, "%s is read by this run, so it will not be overwritten", path);
  return checkDescriptor(path, error);
}

static bool checkOutputs(const TuneCommand *command, Error *error) {
  const char *all[] = {command->outputPath, command->planPath, command->reportPath};
  const char *given[COUNT_OF(all)];
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(all); ++i) {
    if (all[i] && !checkOutput(command, all[i], error))
      return false;
    if (all[i])
      given[count++] = all[i];
  }
  const char *repeated = findRepeatedOutput(given, count);
  return !repeated || FAIL(error, "%s is given for two outputs", repeated);
}

static bool checkCombination(const TuneCommand *command, Error *error) {
  if (!command->modelPath)
    return FAIL(error, "no model is given");
  if (!command->inputs.count)
    return FAIL(error, "no sample is given; tuning needs real inputs, each after an --input");
  if (!command->budgetOption)
    return FAIL(error, "give a budget: --max-error, --max-kl or --max-bytes");
  if (!command->outputPath)
    return FAIL(error, "name the tuned model with -o");
  if (command->request.kind == BUDGET_BYTES && !namesBytecode(command->outputPath))
    return FAIL(error, "--max-bytes counts bytecode, so the output's name must end in .mlirbc");
  return checkOutputs(command, error);
}

bool parseTuneCommand(int argc, char **argv, TuneCommand *command, Error *error) {
  *command = (TuneCommand){.request.group = DEFAULT_GROUP};
  if (!readWords(argc, argv, LONG_OPTIONS, applyOption, command, error))
    return false;
  return command->answer || checkCombination(command, error);
}
