// A host that sees only the public headers and libPrecast.so.
//
//   test-host run FILE NAME OPTIONS   prints the module after one pass, or the pipeline
//   test-host threads FILE            optimises it in several contexts at once
//   test-host clone FILE              optimises it while a clone shares its resources
//   test-host misuse                  prints what each wrong call reports
#include "Printing.h"
#include "precast/HostOps.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/Tosa.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT mlirStringRefCreateFromCString
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
// Unlike assert, it always evaluates the condition.
#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *what) {
  if (holds)
    return;
  fprintf(stderr, "failed: %s\n", what);
  exit(1);
}

static bool hasAttribute(MlirOperation op, const char *name) {
  return mlirOperationGetAttributeByName(op, TEXT(name)).ptr != NULL;
}

static int64_t integerOr(MlirOperation op, const char *name, int64_t fallback) {
  MlirAttribute attr = mlirOperationGetAttributeByName(op, TEXT(name));
  return attr.ptr ? mlirIntegerAttrGetValueInt(attr) : fallback;
}

// Both functions pass attributes on unchecked, so that a test can make the host say anything.
static bool describeNorm(MlirOperation op, PrecastBatchNorm *norm) {
  if (hasAttribute(op, "axis"))
    norm->axis = (int)integerOr(op, "axis", 0);
  if (hasAttribute(op, "eps"))
    norm->epsilon = (double)integerOr(op, "eps", 0);
  return !hasAttribute(op, "training");
}

// The channels are last, and the weight ends with its inputs and outputs.
static bool describeConvolution(MlirOperation op, PrecastConvolution *convolution) {
  *convolution = (PrecastConvolution){.inputAxis = -1,
                                      .outputAxis = -1,
                                      .weightInputAxis = -2,
                                      .weightOutputAxis = (int)integerOr(op, "weight_axis", -1),
                                      .groups = integerOr(op, "groups", convolution->groups),
                                      .unpadded = !hasAttribute(op, "pad")};
  return true;
}

// Positional on purpose: hosts may rely on the order of the fields, so it must never change.
// NOLINTBEGIN(custom-designated-initialisers)
static const PrecastOp OPS[] = {
    {"my.const", PRECAST_ROLE_CONSTANT, "data"},
    {"my.pack", PRECAST_ROLE_PACK, "dim"},
    {"my.norm", PRECAST_ROLE_BATCH_NORM, NULL, describeNorm},
    {"my.conv", PRECAST_ROLE_CONVOLUTION, NULL, NULL, describeConvolution},
    {"my.add", PRECAST_ROLE_ADD},
    {"my.mul", PRECAST_ROLE_MULTIPLY},
};
// NOLINTEND(custom-designated-initialisers)

// No constant, add or multiply.
static const PrecastOp BARE_OPS[] = {
    {.name = "bare.norm", .role = PRECAST_ROLE_BATCH_NORM, .describeBatchNorm = describeNorm},
    {.name = "bare.conv",
     .role = PRECAST_ROLE_CONVOLUTION,
     .describeConvolution = describeConvolution},
};

static bool describeOps(const PrecastOp *ops, size_t count) {
  return mlirLogicalResultIsSuccess(precastDescribeOps(ops, count, report, NULL));
}

static bool addPipeline(MlirOpPassManager passes, const char *options) {
  return mlirLogicalResultIsSuccess(precastAddPipeline(passes, options, report, NULL));
}

static MlirContext createContext(void) {
  CHECK(describeOps(OPS, COUNT_OF(OPS)));
  CHECK(describeOps(BARE_OPS, COUNT_OF(BARE_OPS)));
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__func__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__tosa__(), registry);
  precastRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  mlirDialectRegistryDestroy(registry);
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirContextAttachDiagnosticHandler(context, printDiagnostic, stderr, NULL);
  return context;
}

static MlirOperation load(const char *path) {
  MlirModule module = mlirModuleCreateParseFromFile(createContext(), TEXT(path));
  CHECK(!mlirModuleIsNull(module));
  return mlirModuleGetOperation(module);
}

static void unload(MlirOperation module) {
  MlirContext context = mlirOperationGetContext(module);
  mlirOperationDestroy(module);
  mlirContextDestroy(context);
}

static char *textOf(MlirOperation module) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  CHECK(stream != NULL);
  mlirOperationPrint(module, print, stream);
  fclose(stream);
  return text;
}

static void run(MlirOperation module, const char *name, const char *options) {
  MlirPassManager manager = mlirPassManagerCreate(mlirOperationGetContext(module));
  if (strcmp(name, "precast-optimize") == 0) {
    CHECK(addPipeline(mlirPassManagerGetAsOpPassManager(manager), options));
  } else {
    MlirPass pass = precastCreatePass(name, options, report, NULL);
    CHECK(pass.ptr != NULL);
    mlirPassManagerAddOwnedPass(manager, pass);
  }
  CHECK(mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, module)));
  mlirPassManagerDestroy(manager);
}

static char *transform(const char *path, const char *name, const char *options) {
  MlirOperation module = load(path);
  run(module, name, options);
  char *text = textOf(module);
  unload(module);
  return text;
}

typedef struct Job {
  pthread_t thread;
  pthread_barrier_t *start;
  const char *path, *options;
  char *result;
} Job;

static void *work(void *argument) {
  Job *job = argument;
  pthread_barrier_wait(job->start);
  job->result = transform(job->path, "precast-optimize", job->options);
  return NULL;
}

// The threads make the process's first calls, so they also race to register.
static void testThreads(const char *path) {
  static const char *const OPTIONS[] = {NULL, "precision=f16", "precision=bf16 storage=inline"};
  enum { COUNT = 9 };
  Job jobs[COUNT];
  pthread_barrier_t start;
  pthread_barrier_init(&start, NULL, COUNT);
  for (int i = 0; i < COUNT; ++i) {
    jobs[i] = (Job){.start = &start, .path = path, .options = OPTIONS[i % COUNT_OF(OPTIONS)]};
    CHECK(pthread_create(&jobs[i].thread, NULL, work, &jobs[i]) == 0);
  }
  for (int i = 0; i < COUNT; ++i)
    pthread_join(jobs[i].thread, NULL);
  for (int i = 0; i < COUNT; ++i) {
    char *alone = transform(path, "precast-optimize", jobs[i].options);
    CHECK(strcmp(jobs[i].result, alone) == 0);
    free(alone);
    free(jobs[i].result);
  }
  pthread_barrier_destroy(&start);
}

static void checkCloneSurvives(MlirOperation module, const char *options) {
  MlirOperation clone = mlirOperationClone(module);
  char *before = textOf(clone);
  run(module, "precast-optimize", options);
  char *after = textOf(clone);
  char *optimized = textOf(module);
  CHECK(strstr(before, "dialect_resources") != NULL);
  CHECK(strcmp(before, after) == 0);
  CHECK(strcmp(before, optimized) != 0);
  free(before);
  free(after);
  free(optimized);
  mlirOperationDestroy(clone);
}

static void testClone(const char *path) {
  MlirOperation module = load(path);
  checkCloneSurvives(module, "");
  // Now the shared resources are ones that Precast made.
  checkCloneSurvives(module, "precision=f16");
  unload(module);
}

static void misusePasses(MlirContext context) {
  CHECK(!precastCreatePass(NULL, NULL, NULL, NULL).ptr);
  CHECK(!precastCreatePass("fold", NULL, report, NULL).ptr);
  CHECK(!precastCreatePass("precast-optimize", NULL, report, NULL).ptr);
  CHECK(!precastCreatePass("precast-mixed-precision", "to=i8", report, NULL).ptr);
  CHECK(!precastCreatePass("precast-fold-constants", "explain=perhaps", report, NULL).ptr);
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirOpPassManager passes = mlirPassManagerGetAsOpPassManager(manager);
  CHECK(!addPipeline(passes, "speed=11"));
  passes = mlirOpPassManagerGetNestedUnder(passes, TEXT("func.func"));
  CHECK(!addPipeline(passes, NULL));
  mlirPrintPassPipeline(mlirPassManagerGetAsOpPassManager(manager), print, stdout);
  puts("");
  mlirPassManagerDestroy(manager);
}

static PrecastOp addNamed(const char *name) {
  return (PrecastOp){.name = name, .role = PRECAST_ROLE_ADD};
}

static void misuseTables(void) {
  // Each is wrong as the row after "a.add".
  static const PrecastOp SECOND_ROWS[] = {
      {.name = NULL, .role = PRECAST_ROLE_ADD},
      {.name = "add", .role = PRECAST_ROLE_ADD},
      {.name = "ab.add", .role = PRECAST_ROLE_ADD},
      {.name = "a.add", .role = PRECAST_ROLE_MULTIPLY},
      {.name = "a.other", .role = 0},
      {.name = "a.const", .role = PRECAST_ROLE_CONSTANT},
      {.name = "a.norm", .role = PRECAST_ROLE_BATCH_NORM},
      {.name = "a.conv", .role = PRECAST_ROLE_CONVOLUTION},
  };
  CHECK(!describeOps(NULL, 0));
  for (size_t i = 0; i < COUNT_OF(SECOND_ROWS); ++i) {
    PrecastOp table[] = {addNamed("a.add"), SECOND_ROWS[i]};
    CHECK(!describeOps(table, COUNT_OF(table)));
  }
  PrecastOp ofBuiltInDialect = addNamed("tosa.add");
  CHECK(!describeOps(&ofBuiltInDialect, 1));
  PrecastOp ofDescribedDialect = addNamed("my.add");
  CHECK(!describeOps(&ofDescribedDialect, 1));
}

static void describeTooManyDialects(void) {
  enum { ROOM = 64, TAKEN = 2 }; // by OPS and BARE_OPS
  // A table must last as long as the program.
  static char names[ROOM][32];
  static PrecastOp rows[ROOM];
  int added = 0;
  for (; added < ROOM; ++added) {
    snprintf(names[added], sizeof *names, "d%d.add", added);
    rows[added] = addNamed(names[added]);
    if (!describeOps(&rows[added], 1))
      break;
  }
  CHECK(added == ROOM - TAKEN);
}

int main(int argc, char **argv) {
  if (argc == 5 && strcmp(argv[1], "run") == 0) {
    char *text = transform(argv[2], argv[3], argv[4]);
    puts(text);
    free(text);
  } else if (argc == 3 && strcmp(argv[1], "threads") == 0) {
    testThreads(argv[2]);
  } else if (argc == 3 && strcmp(argv[1], "clone") == 0) {
    testClone(argv[2]);
  } else {
    CHECK(argc == 2 && strcmp(argv[1], "misuse") == 0);
    MlirContext context = createContext();
    misusePasses(context);
    misuseTables();
    describeTooManyDialects();
    mlirContextDestroy(context);
  }
  return 0;
}
