// A host that sees only the public headers and libPrecast.so.
//
//   test-host run FILE NAME OPTIONS   prints the module after one pass, or the pipeline
//   test-host threads FILE            optimises it in several contexts at once
//   test-host clone FILE              optimises it while a clone shares its resources
//   test-host misuse                  prints what each wrong call reports
#include "precast/HostOps.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/Diagnostics.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/Tosa.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT mlirStringRefCreateFromCString
#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *what) {
  if (holds)
    return;
  fprintf(stderr, "failed: %s\n", what);
  exit(1);
}

static void print(MlirStringRef text, void *stream) { fwrite(text.data, 1, text.length, stream); }

static void report(MlirStringRef cause, void *unused) {
  (void)unused;
  printf("error: %.*s\n", (int)cause.length, cause.data);
}

static MlirLogicalResult printDiagnostic(MlirDiagnostic diagnostic, void *stream) {
  mlirDiagnosticPrint(diagnostic, print, stream);
  fputc('\n', stream);
  return mlirLogicalResultSuccess();
}

static bool readInt(MlirOperation op, const char *name, int *value) {
  MlirAttribute attr = mlirOperationGetAttributeByName(op, TEXT(name));
  if (attr.ptr)
    *value = (int)mlirIntegerAttrGetValueInt(attr);
  return attr.ptr != NULL;
}

// Both functions pass attributes on unchecked, so that a test can make the host say anything.
static bool describeNorm(MlirOperation op, PrecastBatchNorm *norm) {
  int value;
  readInt(op, "axis", &norm->axis);
  if (readInt(op, "eps", &value))
    norm->epsilon = value;
  return !readInt(op, "training", &value);
}

static bool describeConvolution(MlirOperation op, PrecastConvolution *convolution) {
  int value;
  convolution->inputAxis = convolution->outputAxis = convolution->weightOutputAxis = -1;
  convolution->weightInputAxis = -2;
  readInt(op, "weight_axis", &convolution->weightOutputAxis);
  if (readInt(op, "groups", &value))
    convolution->groups = value;
  convolution->unpadded = !readInt(op, "pad", &value);
  return true;
}

static const PrecastOp OPS[] = {
    {"my.const", PRECAST_ROLE_CONSTANT, "data"},
    {"my.pack", PRECAST_ROLE_PACK, "dim"},
    {"my.norm", PRECAST_ROLE_BATCH_NORM, .describeBatchNorm = describeNorm},
    {"my.conv", PRECAST_ROLE_CONVOLUTION, .describeConvolution = describeConvolution},
    {"my.add", PRECAST_ROLE_ADD},
    {"my.mul", PRECAST_ROLE_MULTIPLY},
};

// No constant, add or multiply.
static const PrecastOp BARE_OPS[] = {
    {"bare.norm", PRECAST_ROLE_BATCH_NORM, .describeBatchNorm = describeNorm},
    {"bare.conv", PRECAST_ROLE_CONVOLUTION, .describeConvolution = describeConvolution},
};

static MlirContext createContext(void) {
  CHECK(precastDescribeOps(OPS, sizeof OPS / sizeof *OPS, report, NULL).value);
  CHECK(precastDescribeOps(BARE_OPS, 2, report, NULL).value);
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
    CHECK(precastAddPipeline(mlirPassManagerGetAsOpPassManager(manager), options, report, NULL)
              .value);
  } else {
    MlirPass pass = precastCreatePass(name, options, report, NULL);
    CHECK(pass.ptr != NULL);
    mlirPassManagerAddOwnedPass(manager, pass);
  }
  CHECK(mlirPassManagerRunOnOp(manager, module).value);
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
    jobs[i] = (Job){.start = &start, path, OPTIONS[i % 3]};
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

// In the second round the shared resources are ones that Precast made.
static void testClone(const char *path) {
  MlirOperation module = load(path);
  for (int round = 0; round < 2; ++round) {
    MlirOperation clone = mlirOperationClone(module);
    char *before = textOf(clone);
    run(module, "precast-optimize", round ? "precision=f16" : "");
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
  CHECK(!precastAddPipeline(passes, "speed=11", report, NULL).value);
  passes = mlirOpPassManagerGetNestedUnder(passes, TEXT("func.func"));
  CHECK(!precastAddPipeline(passes, NULL, report, NULL).value);
  mlirPrintPassPipeline(mlirPassManagerGetAsOpPassManager(manager), print, stdout);
  puts("");
  mlirPassManagerDestroy(manager);
}

static void misuseTables(void) {
  static const PrecastOp SECOND_ROWS[] = {
      {NULL, PRECAST_ROLE_ADD},
      {"add", PRECAST_ROLE_ADD},
      {"ab.add", PRECAST_ROLE_ADD},
      {"a.add", PRECAST_ROLE_MULTIPLY},
      {"a.other", 0},
      {"a.const", PRECAST_ROLE_CONSTANT},
      {"a.norm", PRECAST_ROLE_BATCH_NORM},
      {"a.conv", PRECAST_ROLE_CONVOLUTION},
  };
  CHECK(!precastDescribeOps(NULL, 0, report, NULL).value);
  for (size_t i = 0; i < sizeof SECOND_ROWS / sizeof *SECOND_ROWS; ++i) {
    PrecastOp table[] = {{"a.add", PRECAST_ROLE_ADD}, SECOND_ROWS[i]};
    CHECK(!precastDescribeOps(table, 2, report, NULL).value);
  }
  CHECK(!precastDescribeOps(&(PrecastOp){"tosa.add", PRECAST_ROLE_ADD}, 1, report, NULL).value);
  CHECK(!precastDescribeOps(&(PrecastOp){"my.add", PRECAST_ROLE_ADD}, 1, report, NULL).value);
  static char names[64][16];
  static PrecastOp rows[64];
  int added = 0;
  for (; added < 64; ++added) {
    snprintf(names[added], sizeof *names, "d%d.add", added);
    rows[added] = (PrecastOp){names[added], PRECAST_ROLE_ADD};
    if (!precastDescribeOps(&rows[added], 1, report, NULL).value)
      break;
  }
  CHECK(added == 64 - 2);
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
    mlirContextDestroy(context);
  }
  return 0;
}
