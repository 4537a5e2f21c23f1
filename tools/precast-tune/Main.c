// precast-tune: finds the smallest form of a model within a budget.
//
// lib/Search does the work. The outputs are opened before it starts, so that a path that cannot be
// written costs no time, and each appears only once it is complete.
#include "CommandLine.h"
#include "Report.h"

#include "Support/File.h"
#include "Translate/ModuleFile.h"
#include "common/Journal.h"
#include "common/Model.h"
#include "common/StatusLine.h"
#include "common/ToolContext.h"
#include "common/Words.h"
#include "precast/Precast.h"

#include <mlir-c/RegisterEverything.h>
#include <signal.h>

typedef struct Session {
  const TuneCommand *command;
  MlirContext context;
  KernelCache *kernels;
  Model model;
  Inputs inputs;
  OutputFile plan, report; // each has no stream if it is not wanted
  Tuning tuning;
  Error error;
} Session;

static bool reportError(const Session *session) {
  emitError(mlirLocationUnknownGet(session->context), "%s", session->error.message);
  return false;
}

static void showProgress(void *line, const char *stage, size_t done, size_t total) {
  if (!stage)
    statusErase(line);
  else if (total && statusIsDue(line))
    statusShow(line, "%s: %zu of %zu", stage, done + 1, total);
  else if (!total)
    statusShow(line, "%s", stage);
}

static bool openOutputs(Session *session) {
  const TuneCommand *command = session->command;
  OutputFile model;
  if (!outputOpen(&model, command->outputPath, &session->error))
    return false;
  outputDiscard(&model);
  return (!command->planPath || outputOpen(&session->plan, command->planPath, &session->error)) &&
         (!command->reportPath ||
          outputOpen(&session->report, command->reportPath, &session->error));
}

static bool prepare(Session *session) {
  const TuneCommand *command = session->command;
  session->kernels = kernelCacheCreate(session->context);
  if (!session->kernels)
    return outOfMemory(&session->error) || reportError(session);
  if (!modelOpen(&session->model, session->context, session->kernels, command->modelPath,
                 command->function))
    return false;
  ProgramPair programs = {.model = &session->model.program};
  if (!inputsOpen(&session->inputs, &command->inputs, /*seed=*/0, programs, &session->error))
    return reportError(session);
  return checkInputFiles(&session->inputs) && (openOutputs(session) || reportError(session));
}

static bool search(Session *session) {
  StatusLine line = {0};
  TuneRequest request = session->command->request;
  request.model = &session->model.program;
  request.samples = inputsAsSource(&session->inputs);
  request.listener =
      (TuneListener){.update = canShowStatus() ? showProgress : NULL, .argument = &line};
  return tune(&request, &session->tuning);
}

static void warnOfDoubts(const Session *session) {
  enum { FEWEST_CHECKED = 4, FEWEST_SAMPLES = 16 };
  size_t checked = session->tuning.checkedSamples;
  if (session->command->request.kind == BUDGET_DIVERGENCE && session->tuning.hasOtherResults)
    emitWarning(
        mlirLocationUnknownGet(session->context),
        "some results are not logits, and --max-kl does not bound their error; --max-error does");
  if (session->tuning.chosen.bytes >= session->tuning.originalBytes)
    emitWarning(mlirLocationUnknownGet(session->context),
                "the tuned model is no smaller than the original");
  if (checked < FEWEST_CHECKED)
    emitWarning(mlirLocationUnknownGet(session->context),
                "too few samples: %zu could be kept aside to check the result, so other inputs may "
                "have a larger error; give at least %d that differ",
                checked, FEWEST_SAMPLES);
}

static bool refuseBudget(Session *session) {
  Text nearest = {0};
  describeTrial(&session->tuning, &session->tuning.chosen, &nearest);
  errorSet(&session->error, "%s cannot be met; the nearest result is %s",
           session->command->budgetOption, textString(&nearest));
  textFree(&nearest);
  return reportError(session);
}

static bool writePlan(Session *session) {
  Text json = {0};
  planAppendJson(&session->tuning.plan, &json);
  fputs(textString(&json), session->plan.stream);
  bool isWhole = !json.failed;
  textFree(&json);
  return isWhole ? outputCommit(&session->plan, &session->error) : outOfMemory(&session->error);
}

// The report is written even if the budget is not met, since it shows why.
static bool finish(Session *session) {
  const Tuning *tuning = &session->tuning;
  if (session->report.stream) {
    printTuningPage(session->report.stream, session->command, tuning);
    if (!outputCommit(&session->report, &session->error))
      return reportError(session);
  }
  if (!tuning->meetsBudget)
    return refuseBudget(session);
  if (!writeModule(tuning->module, session->command->outputPath, /*asBytecode=*/false))
    return false;
  if (session->plan.stream && !writePlan(session))
    return reportError(session);
  warnOfDoubts(session);
  if (keepsJournal())
    journalTuning(session->model.module, tuning);
  else
    printTuning(stderr, tuning);
  return true;
}

static bool run(const TuneCommand *command) {
  mlirRegisterAllPasses();
  precastRegisterPasses();
  Session session = {.command = command, .context = createToolContext()};
  mlirContextLoadAllAvailableDialects(session.context);
  bool success = prepare(&session) && search(&session) && finish(&session);
  outputDiscard(&session.plan);
  outputDiscard(&session.report);
  tuningFree(&session.tuning);
  inputsClose(&session.inputs);
  modelClose(&session.model);
  kernelCacheDestroy(session.kernels);
  mlirContextDestroy(session.context);
  return success;
}

int main(int argc, char **argv) {
  // A write past the file size limit then fails like one to a full disk.
  signal(SIGXFSZ, SIG_IGN);
  TuneCommand command;
  Error error;
  bool success = parseTuneCommand(argc, argv, &command, &error);
  if (!success)
    refuseCommand("precast-tune", &error);
  else if (command.answer)
    fputs(command.answer, stdout);
  else
    success = run(&command);
  VECTOR_FREE(&command.inputs);
  return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
