# Finds MLIR 22, and defines the target PrecastMlir: MLIR's headers and its C API.

if(NOT MLIR_DIR)
  find_program(PRECAST_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
  if(PRECAST_LLVM_CONFIG)
    execute_process(COMMAND ${PRECAST_LLVM_CONFIG} --prefix
      OUTPUT_VARIABLE precast_llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
endif()
find_package(MLIR REQUIRED CONFIG HINTS ${precast_llvm_prefix})
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Precast needs MLIR 22, but ${MLIR_DIR} holds MLIR ${LLVM_PACKAGE_VERSION}. "
    "Set MLIR_DIR to the lib/cmake/mlir folder of MLIR 22.")
endif()

# The C API's own targets would bring a static MLIR beside libMLIR.so, and the passes would then
# register in the wrong copy. So only their files are linked.
add_library(PrecastMlir INTERFACE)
target_include_directories(PrecastMlir SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
foreach(part ExecutionEngine RegisterEverything Arith Tensor Tosa IR)
  target_link_libraries(PrecastMlir INTERFACE $<TARGET_FILE:MLIRCAPI${part}>)
endforeach()
target_link_libraries(PrecastMlir INTERFACE MLIR LLVM)
