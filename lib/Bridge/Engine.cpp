// Only the runner calls this, so the linker leaves it out of the libraries that hosts link.
#include "Bridge/Engine.h"

#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <mlir/CAPI/ExecutionEngine.h>
#include <mlir/CAPI/IR.h>
#include <mlir/ExecutionEngine/OptUtils.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>

template <typename T> static std::optional<T> valueOf(llvm::Expected<T> expected) {
  return llvm::expectedToOptional(std::move(expected));
}

MlirExecutionEngine bridgeCreateEngine(MlirModule module, unsigned optimizationLevel) {
  static const bool lacksTarget =
      llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();
  auto host = valueOf(llvm::orc::JITTargetMachineBuilder::detectHost());
  if (lacksTarget || !host)
    return {nullptr};
  auto machine = valueOf(host->createTargetMachine());
  if (!machine)
    return {nullptr};
  mlir::registerBuiltinDialectTranslation(*unwrap(module)->getContext());
  mlir::registerLLVMDialectTranslation(*unwrap(module)->getContext());

  auto optimize =
      mlir::makeOptimizingTransformer(optimizationLevel, /*sizeLevel=*/0, machine->get());
  mlir::ExecutionEngineOptions options;
  options.transformer = optimize;
  options.jitCodeGenOptLevel = static_cast<llvm::CodeGenOptLevel>(optimizationLevel);
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  auto engine =
      valueOf(mlir::ExecutionEngine::create(unwrap(module), options, std::move(*machine)));
  return wrap(engine ? engine->release() : nullptr);
}
