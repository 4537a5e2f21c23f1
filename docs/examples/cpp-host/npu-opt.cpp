// A host in C++ with a dialect of its own: `npu-opt MODEL` prints the model, folded and in f16.
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Parser/Parser.h>
#include <precast/HostOps.h>

using namespace mlir;

namespace {

// The weight is OIHW, and the data NCHW.
bool describeConvolution(MlirOperation op, PrecastConvolution *convolution) {
  auto padding = unwrap(op)->getAttrOfType<IntegerAttr>("padding");
  *convolution = {.inputAxis = 1,
                  .outputAxis = 1,
                  .weightInputAxis = 1,
                  .weightOutputAxis = 0,
                  .groups = 1,
                  .unpadded = !padding || padding.getInt() == 0};
  return true;
}

bool describeBatchNorm(MlirOperation op, PrecastBatchNorm *norm) {
  auto epsilon = unwrap(op)->getAttrOfType<FloatAttr>("eps");
  if (!epsilon || unwrap(op)->hasAttr("training"))
    return false;
  *norm = {.axis = 1, .epsilon = epsilon.getValueAsDouble()};
  return true;
}

// The weight has a row for each output.
const char *describeDense(MlirOperation) { return "mk,nk->mn"; }

bool describeSum(MlirOperation op, uint32_t *axes) {
  auto list = unwrap(op)->getAttrOfType<DenseI64ArrayAttr>("axes");
  if (!list)
    return false;
  for (int64_t axis : list.asArrayRef())
    *axes |= 1U << axis;
  return true;
}

MlirOperation createCast(MlirLocation location, MlirValue value, MlirType type) {
  OperationState state(unwrap(location), "npu.cast");
  state.addOperands(unwrap(value));
  state.addTypes(unwrap(type));
  return wrap(Operation::create(state));
}

constexpr uint32_t FLOATS = PRECAST_TYPE_F16 | PRECAST_TYPE_F32;

constexpr PrecastTypedOp elementwise(const char *name, PrecastFunction function) noexcept {
  return {.op = {.name = name, .role = PRECAST_ROLE_ELEMENTWISE},
          .ports = "T:T",
          .types = FLOATS,
          .function = function};
}

const PrecastTypedOp NPU_OPS[] = {
    {.op = {.name = "npu.const", .role = PRECAST_ROLE_CONSTANT, .attribute = "data"}},
    {.op = {.name = "npu.cast", .role = PRECAST_ROLE_CAST}, .ports = "T:T", .types = FLOATS},
    {.op = {.name = "npu.stack", .role = PRECAST_ROLE_PACK, .attribute = "dim"}},
    {.op = {.name = "npu.norm",
            .role = PRECAST_ROLE_BATCH_NORM,
            .describeBatchNorm = describeBatchNorm}},
    {.op = {.name = "npu.conv",
            .role = PRECAST_ROLE_CONVOLUTION,
            .describeConvolution = describeConvolution},
     .ports = "T:T",
     .types = FLOATS,
     .accumulator = "sum_type"},
    {.op = {.name = "npu.dense", .role = PRECAST_ROLE_PRODUCT},
     .ports = "T:A",
     .types = FLOATS,
     .describeProduct = describeDense},
    {.op = {.name = "npu.sum", .role = PRECAST_ROLE_REDUCTION},
     .ports = "T:T",
     .types = FLOATS,
     .function = PRECAST_FUNCTION_ADD,
     .describeReduction = describeSum},
    elementwise("npu.add", PRECAST_FUNCTION_ADD),
    elementwise("npu.mul", PRECAST_FUNCTION_MULTIPLY),
    elementwise("npu.relu", PRECAST_FUNCTION_RELU),
};

// A real dialect would define its ops with TableGen; the table above would stay the same.
struct NpuDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NpuDialect)
  explicit NpuDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<NpuDialect>()) {
    allowUnknownOperations();
  }
  static StringRef getDialectNamespace() { return "npu"; }
};

void printError(MlirStringRef cause, void *) {
  llvm::errs() << "npu-opt: error: " << StringRef(cause.data, cause.length) << "\n";
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: npu-opt MODEL\n";
    return 1;
  }
  MLIRContext context;
  context.loadDialect<NpuDialect, func::FuncDialect>();
  if (failed(unwrap(
          precastDescribeTypedOps(NPU_OPS, std::size(NPU_OPS), createCast, printError, nullptr))))
    return 1;

  PassManager manager(&context);
  OpPassManager *passes = &manager;
  if (failed(unwrap(precastAddPipeline(wrap(passes), "precision=f16", printError, nullptr))))
    return 1;

  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!module)
    return 1;
  if (failed(manager.run(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
