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
  ArrayRef<char> data = handle.getBlob() ? handle.getBlob()->getData() : ArrayRef<char>();
  return {handle.getResource(), wrap(handle.getKey()), !handle.getBlob(), data.data(), data.size()};
}

MlirAttribute bridgeRetypeBlob(MlirAttribute resource, MlirType type) {
  return wrap(DenseResourceElementsAttr::get(cast<ShapedType>(unwrap(type)), handleOf(resource)));
}

MlirAttribute bridgeElidedBlob(MlirType type, const char *key) {
  auto &manager = DenseResourceElementsHandle::getManagerInterface(unwrap(type).getContext());
  return wrap(DenseResourceElementsAttr::get(cast<ShapedType>(unwrap(type)), manager.insert(key)));
}

void bridgeReleaseBlob(MlirAttribute resource) {
  handleOf(resource).getResource()->setBlob(UnmanagedAsmResourceBlob::allocateWithAlign({}, 1));
}

void bridgeVisitAttributes(MlirOperation op, void (*visit)(MlirAttribute, void *), void *argument) {
  auto visitOne = [&](Attribute attribute) { visit(wrap(attribute), argument); };
  if (!unwrap(op)->getRawDictionaryAttrs().empty())
    unwrap(op)->getRawDictionaryAttrs().walk(visitOne);
  if (unwrap(op)->getPropertiesStorageSize())
    if (Attribute properties = unwrap(op)->getPropertiesAsAttribute())
      properties.walk(visitOne);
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
  for (int64_t i = 1; i < std::min<int64_t>(most, pool.getMaxConcurrency()); ++i)
    group.async([=] { work(argument); });
  work(argument);
  group.wait();
}

ThreadPool bridgeThreadPool(MlirContext context) {
  if (!unwrap(context)->isMultithreadingEnabled())
    return {};
  return {runOnThreads, &unwrap(context)->getThreadPool()};
}
