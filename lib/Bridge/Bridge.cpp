// Each function unwraps its handles, makes a call or two to MLIR's C++ API, and wraps the result.
#include "Bridge/Bridge.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/Threading.h>

using namespace mlir;

static DenseResourceElementsHandle handleOf(MlirAttribute resource) {
  return cast<DenseResourceElementsAttr>(unwrap(resource)).getRawHandle();
}

Blob bridgeBlobOf(MlirAttribute resource) {
  DenseResourceElementsHandle handle = handleOf(resource);
  Blob blob = {};
  blob.id = handle.getResource();
  blob.key = wrap(handle.getKey());
  blob.elided = !handle.getBlob();
  if (!blob.elided) {
    ArrayRef<char> data = handle.getBlob()->getData();
    blob.data = data.data();
    blob.size = data.size();
  }
  return blob;
}

MlirAttribute bridgeRetypeBlob(MlirAttribute resource, MlirType type) {
  return wrap(DenseResourceElementsAttr::get(cast<ShapedType>(unwrap(type)), handleOf(resource)));
}

MlirAttribute bridgeElidedBlob(MlirType type, const char *key) {
  auto &manager = DenseResourceElementsHandle::getManagerInterface(unwrap(type).getContext());
  DenseResourceElementsHandle handle = manager.insert(key);
  return wrap(DenseResourceElementsAttr::get(cast<ShapedType>(unwrap(type)), handle));
}

// MLIR cannot remove a blob, but replacing one frees it.
void bridgeReleaseBlob(MlirAttribute resource) {
  handleOf(resource).getResource()->setBlob(
      UnmanagedAsmResourceBlob::allocateWithAlign({}, /*align=*/1));
}

void bridgeVisitAttributes(MlirOperation op, void (*visit)(MlirAttribute, void *), void *argument) {
  auto visitOne = [&](Attribute attribute) { visit(wrap(attribute), argument); };
  Operation *operation = unwrap(op);
  DictionaryAttr attributes = operation->getRawDictionaryAttrs();
  if (!attributes.empty())
    attributes.walk(visitOne);
  if (!operation->getPropertiesStorageSize())
    return;
  Attribute properties = operation->getPropertiesAsAttribute();
  if (properties)
    properties.walk(visitOne);
}

bool bridgeHasGarbledProperties(MlirOperation op) {
  Operation *operation = unwrap(op);
  if (operation->isRegistered() || !operation->getPropertiesStorageSize())
    return false;
  Attribute properties = operation->getPropertiesAsAttribute();
  return properties && !isa<DictionaryAttr>(properties);
}

void bridgeEmit(MlirDiagnosticSeverity severity, MlirLocation location, const char *message) {
  if (severity == MlirDiagnosticError)
    emitError(unwrap(location), message);
  else if (severity == MlirDiagnosticWarning)
    emitWarning(unwrap(location), message);
  else
    emitRemark(unwrap(location), message);
}

void bridgePrint(const char *text) { llvm::errs() << text; }

static void runOnThreads(void *threads, int64_t most, void (*work)(void *), void *argument) {
  auto &pool = *static_cast<llvm::ThreadPoolInterface *>(threads);
  llvm::ThreadPoolTaskGroup group(pool);
  // The calling thread is one of them.
  int64_t threadCount = std::min<int64_t>(most, pool.getMaxConcurrency());
  for (int64_t i = 1; i < threadCount; ++i)
    group.async([=] { work(argument); });
  work(argument);
  group.wait();
}

ThreadPool bridgeThreadPool(MlirContext context) {
  ThreadPool pool = {};
  if (unwrap(context)->isMultithreadingEnabled()) {
    pool.runOnThreads = runOnThreads;
    pool.threads = &unwrap(context)->getThreadPool();
  }
  return pool;
}
