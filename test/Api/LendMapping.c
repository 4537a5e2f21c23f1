// A host that lends a read-only mapping as a resource, and reads it again after the passes.
//
//   test-lend-mapping FILE private|shared|anonymous
#include "precast/Precast.h"

#include <fcntl.h>
#include <mlir-c/BuiltinAttributes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TEXT mlirStringRefCreateFromCString

// Large enough that Precast gives its pages back.
enum { COUNT = 1 << 23, BYTES = COUNT * sizeof(float) };

static const char MODEL[] = "!t = tensor<8388608xf32>\n"
                            "%0 = \"relay.const\"() {value = dense<0.0> : !t} : () -> !t\n"
                            "%1 = \"relay.negative\"(%0) : (!t) -> !t\n"
                            "\"host.use\"(%1) : (!t) -> ()";

// The file holds zeros, so in a private mapping the weights exist only as the host's edits.
static float *mapWeights(const char *path, const char *kind) {
  int file = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (file < 0 || ftruncate(file, BYTES) != 0)
    return NULL;
  int flags = strcmp(kind, "shared") == 0 ? MAP_SHARED : MAP_PRIVATE;
  if (strcmp(kind, "anonymous") == 0)
    flags |= MAP_ANONYMOUS;
  float *weights = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, flags, file, 0);
  close(file);
  if (weights == MAP_FAILED)
    return NULL;
  for (int i = 0; i < COUNT; ++i)
    weights[i] = (float)(i + 1);
  return mprotect(weights, BYTES, PROT_READ) == 0 ? weights : NULL;
}

static MlirOperation firstOp(MlirModule module) {
  return mlirBlockGetFirstOperation(mlirModuleGetBody(module));
}

static void lend(MlirOperation constant, float *weights) {
  MlirType type = mlirValueGetType(mlirOperationGetResult(constant, 0));
  MlirAttribute resource = mlirUnmanagedDenseResourceElementsAttrGet(
      type, TEXT("lent"), weights, BYTES, sizeof(float), /*dataIsMutable=*/false, NULL, NULL);
  mlirOperationSetAttributeByName(constant, TEXT("value"), resource);
}

static int countChanged(const float *weights) {
  int changed = 0;
  for (int i = 0; i < COUNT; ++i)
    changed += weights[i] != (float)(i + 1);
  return changed;
}

int main(int argc, char **argv) {
  float *weights = argc == 3 ? mapWeights(argv[1], argv[2]) : NULL;
  if (!weights)
    return 1;
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  precastRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, /*threadingEnabled=*/false);
  mlirContextSetAllowUnregisteredDialects(context, true);
  MlirModule module = mlirModuleCreateParse(context, TEXT(MODEL));
  lend(firstOp(module), weights);

  MlirPassManager manager = mlirPassManagerCreate(context);
  precastAddPipeline(mlirPassManagerGetAsOpPassManager(manager), "", NULL, NULL);
  mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module));
  MlirAttribute folded = mlirOperationGetAttributeByName(firstOp(module), TEXT("value"));
  printf("folded to %g, and changed %d\n", mlirDenseFloatResourceElementsAttrGetValue(folded, 1),
         countChanged(weights));

  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return unlink(argv[1]) != 0;
}
