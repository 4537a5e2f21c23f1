#include "Bridge/Registration.h"

#include <mlir/CAPI/IR.h>
#include <mlir/IR/Dialect.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

using namespace mlir;

namespace {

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
    Operation *op = getOperation();
    const auto *spec = static_cast<const OpSpec *>(op->getName().getTypeID().getAsOpaquePointer());
    ::Error error;
    return spec->verify(spec, wrap(op), &error) ? success() : emitOpError(error.message);
  }
};

// Every op behaves as PureOp does, under the name of its row, and with the row's address as its
// TypeID.
struct TableOpModel : RegisteredOperationName::Model<PureOp> {
  TableOpModel(Dialect *owner, const OpSpec *spec) : Model(owner) {
    name = StringAttr::get(owner->getContext(), spec->name);
    typeID = TypeID::getFromOpaquePointer(spec);
  }
};

struct TableDialect : Dialect {
  TableDialect(MLIRContext *context, const DialectSpec *spec)
      : Dialect(spec->name, context, TypeID::getFromOpaquePointer(spec)) {
    for (size_t i = 0; const OpSpec *op = spec->opAt(i); ++i)
      RegisteredOperationName::insert(std::make_unique<TableOpModel>(this, op), {});
  }
};

} // namespace

void bridgeRegisterDialect(MlirDialectRegistry registry, const DialectSpec *spec) {
  if (unwrap(registry)->getDialectAllocator(spec->name))
    return;
  TypeID id = TypeID::getFromOpaquePointer(spec);
  unwrap(registry)->insert(id, spec->name, [=](MLIRContext *context) {
    if (Dialect *loaded = context->getLoadedDialect(spec->name))
      return loaded;
    return context->getOrLoadDialect(spec->name, id,
                                     [=] { return std::make_unique<TableDialect>(context, spec); });
  });
}
