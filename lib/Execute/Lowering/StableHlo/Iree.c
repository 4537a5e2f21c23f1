// IREE is built on another LLVM, so the functions go to it and come back as text. Each is a part of
// a split input file, which lets it fail alone. The three standard streams are files in memory, so
// neither side can wait on the other.
#include "Execute/Lowering/StableHlo/Iree.h"

#include "Execute/Quiet.h"
#include "Support/Descriptor.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM_VARIABLE "PRECAST_IREE_OPT"
#define MARKER "// -----"

// IREE's own input pipeline also simplifies, in ways that change NaNs and roundings. These passes
// only lower, and they demote no type. The last turns ops on shapes into tensor ops.
#define PIPELINE                                                                                   \
  "builtin.module(func.func(chlo-legalize-to-stablehlo,"                                           \
  "iree-stablehlo-preprocessing-unfuse-batch-norm),"                                               \
  "iree-stablehlo-to-iree-input,reconcile-unrealized-casts,canonicalize)"

enum { STREAMS = 3 };

typedef struct Exchange {
  const char *program;
  int files[STREAMS]; // by the program's descriptors
  Text input, output, messages;
  Error *error;
} Exchange;

// The cause may be the error's own message.
static bool failToTalk(const Exchange *x, const char *cause) {
  return FAIL_FATALLY(x->error, "cannot talk to %s: %s", x->program, cause);
}

// The program shares each file's offset.
static bool rewindStream(const Exchange *x, int stream) {
  return lseek(x->files[stream], 0, SEEK_SET) == 0 || failToTalk(x, strerror(errno));
}

static bool prepareStreams(Exchange *x) {
  if (x->input.failed)
    return outOfMemory(x->error);
  for (int i = 0; i < STREAMS; ++i) {
    x->files[i] = memfd_create("iree-opt", MFD_CLOEXEC);
    if (x->files[i] < 0)
      return failToTalk(x, strerror(errno));
  }
  if (!writeAll(x->files[STDIN_FILENO], x->input.data, x->input.length, x->error))
    return failToTalk(x, x->error->message);
  return rewindStream(x, STDIN_FILENO);
}

// Zero, or the number of an error.
static int spawn(const Exchange *x, pid_t *child) {
  const char *arguments[] = {x->program, "--split-input-file", "--mlir-disable-threading",
                             ("--pass-pipeline=" PIPELINE), NULL};
  posix_spawn_file_actions_t actions;
  int failure = posix_spawn_file_actions_init(&actions);
  if (failure)
    return failure;
  for (int i = 0; i < STREAMS && !failure; ++i)
    failure = posix_spawn_file_actions_adddup2(&actions, x->files[i], i);
  if (!failure)
    failure = posix_spawnp(child, x->program, &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

// The status says nothing that the output does not.
static bool runProgram(const Exchange *x) {
  pid_t child;
  int failure = spawn(x, &child);
  if (failure)
    return FAIL_FATALLY(
        x->error,
        "StableHLO needs IREE's iree-opt, and '%s' does not start: %s. Run `pip "
        "install iree-base-compiler`, and put iree-opt on PATH or name it in " PROGRAM_VARIABLE,
        x->program, strerror(failure));
  while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
    continue;
  return true;
}

static bool readStream(const Exchange *x, int stream, Text *text) {
  if (!rewindStream(x, stream))
    return false;
  return readToEnd(x->files[stream], text, x->error) || failToTalk(x, x->error->message);
}

// The first error, without its place in text that the user never saw.
static void explainFailure(const Exchange *x) {
  static const char ERROR_MARK[] = "error: ";
  static const char NO_LOWERING[] = "failed to legalize operation ";
  const char *messages = textString(&x->messages);
  const char *mark = strstr(messages, ERROR_MARK);
  const char *cause = mark ? mark + strlen(ERROR_MARK) : messages;
  if (strncmp(cause, NO_LOWERING, strlen(NO_LOWERING)) == 0) {
    cause += strlen(NO_LOWERING);
    errorSet(x->error, "IREE has no lowering for this form of %.*s", (int)strcspn(cause, " \n"),
             cause);
    return;
  }
  errorSet(x->error, "%s %s: %.*s", x->program, mark ? "refuses it" : "fails",
           (int)strcspn(cause, "\n"), *cause ? cause : "");
}

static MlirOperation parsePart(const Exchange *x, MlirContext context, const char *part) {
  if (!part || !strstr(part, "func.func")) {
    explainFailure(x);
    return NO_OP;
  }
  MlirOperation function = parseFunctionQuietly(context, part, x->error);
  if (!function.ptr)
    errorSet(x->error, "MLIR 22 cannot read IREE's lowering of it: %s", x->error->message);
  return function;
}

static void parseOutput(const Exchange *x, MlirContext context, size_t count,
                        MlirOperation *lowered) {
  char *part = x->output.data;
  for (size_t i = 0; i < count; ++i) {
    char *marker = part ? strstr(part, MARKER) : NULL;
    if (marker)
      *marker = '\0';
    lowered[i] = parsePart(x, context, part);
    part = marker ? marker + strlen(MARKER) : NULL;
  }
}

static void printFunctions(const MlirOperation *functions, size_t count, Text *text) {
  for (size_t i = 0; i < count; ++i) {
    textFormat(text, "%s", i ? "\n" MARKER "\n" : "");
    appendGenericForm(text, functions[i]);
  }
}

void lowerWithIree(const MlirOperation *functions, size_t count, MlirOperation *lowered,
                   Error *error) {
  const char *named = getenv(PROGRAM_VARIABLE);
  Exchange x = {
      .program = named && *named ? named : "iree-opt", .files = {-1, -1, -1}, .error = error};
  memset(lowered, 0, count * sizeof *lowered);
  printFunctions(functions, count, &x.input);
  bool ok = prepareStreams(&x);
  if (ok)
    ok = runProgram(&x);
  if (ok)
    ok = readStream(&x, STDOUT_FILENO, &x.output);
  if (ok)
    ok = readStream(&x, STDERR_FILENO, &x.messages);
  if (ok)
    parseOutput(&x, mlirOperationGetContext(functions[0]), count, lowered);
  for (int i = 0; i < STREAMS; ++i)
    if (x.files[i] >= 0)
      close(x.files[i]);
  textFree(&x.input);
  textFree(&x.output);
  textFree(&x.messages);
}
