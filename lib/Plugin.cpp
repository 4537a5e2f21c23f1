// The entry points through which mlir-opt loads libPrecast.so.
#include "precast/Precast.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

extern "C" PRECAST_EXPORT mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Precast", PRECAST_VERSION, precastRegisterPasses};
}

extern "C" PRECAST_EXPORT mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Precast", PRECAST_VERSION, [](mlir::DialectRegistry *registry) {
            precastRegisterDialects(wrap(registry));
            precastRegisterPasses();
          }};
}
