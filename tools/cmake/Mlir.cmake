# Finds MLIR 22, for Precast's build and for its installed package. Defines two targets, each with
# MLIR's headers and its C API: PrecastMlir over libMLIR.so, and PrecastMlirStatic over MLIR's archives.

# A prefix that the user names comes before the system's MLIR.
if(NOT MLIR_DIR)
  find_package(MLIR QUIET CONFIG NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
endif()
if(NOT MLIR_DIR)
  find_program(PRECAST_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
  if(PRECAST_LLVM_CONFIG)
    execute_process(COMMAND ${PRECAST_LLVM_CONFIG} --prefix
      OUTPUT_VARIABLE precast_llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
endif()
find_package(MLIR QUIET CONFIG HINTS ${precast_llvm_prefix})
if(NOT MLIR_FOUND)
  message(FATAL_ERROR "Precast needs MLIR 22, and none was found. Install it, or set MLIR_DIR to "
    "its lib/cmake/mlir folder. On Debian 12:\n"
    "  apt install libmlir-22-dev mlir-22-tools llvm-22-dev ${precast_other_packages}")
elseif(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Precast needs MLIR 22, but ${MLIR_DIR} holds MLIR ${LLVM_PACKAGE_VERSION}. "
    "Set MLIR_DIR to the lib/cmake/mlir folder of MLIR 22.")
endif()

# The C API's own targets would bring a static MLIR beside libMLIR.so, and the passes would then
# register in the wrong copy. So only their files are linked, with the one that all use last.
set(precast_parts ${MLIR_EXPORTED_TARGETS})
list(FILTER precast_parts INCLUDE REGEX "^MLIRCAPI")
list(REMOVE_ITEM precast_parts MLIRCAPIIR)
set(PRECAST_MLIR_C_API "")
foreach(precast_part IN LISTS precast_parts ITEMS MLIRCAPIIR)
  get_target_property(precast_file ${precast_part} LOCATION)
  list(APPEND PRECAST_MLIR_C_API ${precast_file})
endforeach()

if(NOT TARGET PrecastMlir)
  foreach(precast_target PrecastMlir PrecastMlirStatic)
    add_library(${precast_target} INTERFACE IMPORTED)
    target_include_directories(${precast_target} INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
  endforeach()
  # The C API is written in C++, which a host in C would not link by itself.
  target_link_libraries(PrecastMlir INTERFACE ${PRECAST_MLIR_C_API} MLIR LLVM stdc++ m)
  target_link_libraries(PrecastMlirStatic INTERFACE
    MLIRCAPIArith MLIRCAPILinalg MLIRCAPITensor MLIRCAPITosa MLIRCAPIIR stdc++ m)
endif()
