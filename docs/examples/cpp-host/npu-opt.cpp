// A host in C++ with a dialect of its own: `npu-opt MODEL` prints the model after precast-optimize.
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

const PrecastOp NPU_OPS[] = {
    {.name = "npu.const", .role = PRECAST_ROLE_CONSTANT, .attribute = "data"},
    {.name = "npu.stack", .role = PRECAST_ROLE_PACK, .attribute = "dim"},
    {.name = "npu.norm", .role = PRECAST_ROLE_BATCH_NORM, .describeBatchNorm = describeBatchNorm},
    {.name = "npu.conv",
     .role = PRECAST_ROLE_CONVOLUTION,
     .describeConvolution = describeConvolution},
    {.name = "npu.add", .role = PRECAST_ROLE_ADD},
    {.name = "npu.mul", .role = PRECAST_ROLE_MULTIPLY},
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
  if (failed(unwrap(precastDescribeOps(NPU_OPS, std::size(NPU_OPS), printError, nullptr))))
    return 1;

  PassManager manager(&context);
  OpPassManager *passes = &manager;
  if (failed(unwrap(precastAddPipeline(wrap(passes), "", printError, nullptr))))
    return 1;

  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!module)
    return 1;
  if (failed(manager.run(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
