// Makes an MLIR dialect from a DialectSpec, a table in C.
//
// MLIR expects a C++ class for each op and dialect, and tells them apart by TypeID, which is just a
// unique address. Here one class, PureOp, serves every op. It is registered once for each row of
// the table, under the row's name and with the row's address as its TypeID. So an op's TypeID leads
// back to its row, and to the verifier there.
#include "Bridge/Registration.h"

#include <mlir/CAPI/IR.h>
#include <mlir/IR/Dialect.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include <mutex>

using namespace mlir;

namespace {

const OpSpec *specOf(Operation *op) {
  return static_cast<const OpSpec *>(op->getName().getTypeID().getAsOpaquePointer());
}

struct TableDialect : Dialect {
  TableDialect(MLIRContext *context, const DialectSpec *spec);

  // MLIR verifies an op again after every pass, and on any thread.
  void warnOnce(Location location, StringRef message) {
    std::scoped_lock lock(mutex);
    if (warnings.insert({location, StringAttr::get(getContext(), message)}).second)
      emitWarning(location, message);
  }

private:
  std::mutex mutex;
  DenseSet<std::pair<Location, StringAttr>> warnings;
};

// An op without regions or effects, which MLIR may therefore move, merge or erase.
struct PureOp
    : Op<PureOp, OpTrait::ZeroRegions, OpTrait::ZeroSuccessors, ConditionallySpeculatable::Trait,
         OpTrait::AlwaysSpeculatableImplTrait, MemoryEffectOpInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PureOp)
  using Op::Op;
  static StringRef getOperationName() { return "precast.pure"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  // Only this class's own hooks ask, and they are given only its ops.
  static bool classof(Operation *) { return true; }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): MLIR finds the hook by name.
  LogicalResult verify() {
    const OpSpec *spec = specOf(getOperation());
    ::Error error;
    error.message[0] = '\0';
    if (!spec->verify(spec, wrap(getOperation()), &error))
      return emitOpError(error.message);
    if (error.message[0])
      static_cast<TableDialect *>(getOperation()->getDialect())->warnOnce(getLoc(), error.message);
    return success();
  }
};

// PureOp's behaviour, with the identity of one row.
struct TableOpModel : RegisteredOperationName::Model<PureOp> {
  TableOpModel(Dialect *owner, const OpSpec *spec) : Model(owner) {
    name = StringAttr::get(owner->getContext(), spec->name);
    typeID = TypeID::getFromOpaquePointer(spec);
  }
};

TableDialect::TableDialect(MLIRContext *context, const DialectSpec *spec)
    : Dialect(spec->name, context, TypeID::getFromOpaquePointer(spec)) {
  for (size_t i = 0; spec->opAt(i); ++i)
    RegisteredOperationName::insert(std::make_unique<TableOpModel>(this, spec->opAt(i)), {});
}

} // namespace

void bridgeRegisterDialect(MlirDialectRegistry registry, const DialectSpec *spec) {
  if (unwrap(registry)->getDialectAllocator(spec->name))
    return;
  TypeID id = TypeID::getFromOpaquePointer(spec);
  unwrap(registry)->insert(id, spec->name, [=](MLIRContext *context) {
    // MLIR aborts if the name is loaded under another TypeID, as by a second copy of Precast.
    if (Dialect *loaded = context->getLoadedDialect(spec->name))
      return loaded;
    return context->getOrLoadDialect(spec->name, id,
                                     [=] { return std::make_unique<TableDialect>(context, spec); });
  });
}
