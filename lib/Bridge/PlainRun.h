// The usual run of mlir-opt: one module is parsed, goes through the passes, and is written.
#ifndef PRECAST_BRIDGE_PLAINRUN_H
#define PRECAST_BRIDGE_PLAINRUN_H

#include "Bridge/Driver.h"

#include <mlir/Tools/mlir-opt/MlirOptMain.h>

constexpr size_t TEXT_BUFFER_BYTES = 64 << 10;

// Whether the flags ask for nothing more than that.
bool isPlainRun(const mlir::MlirOptMainConfig &config);
mlir::LogicalResult runPlainly(const mlir::MlirOptMainConfig &config, const OptDriver &driver,
                               std::unique_ptr<llvm::MemoryBuffer> input, Sink output);

#endif
