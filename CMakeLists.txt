cmake_minimum_required(VERSION 3.24)
project(Precast VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "MLIR passes that prepare trained networks for deployment")

option(PRECAST_BUILD_TOOLS "Build precast-opt and the other tools"
  ${PROJECT_IS_TOP_LEVEL})
option(PRECAST_BUILD_TESTS "Build the test programs" ${PROJECT_IS_TOP_LEVEL})
option(PRECAST_INSTALL "Install Precast with `cmake --install`" ${PROJECT_IS_TOP_LEVEL})
option(PRECAST_WHEEL "Build the tools as the Python wheel holds them; pyproject.toml sets this" OFF)
option(PRECAST_WERROR "Treat compiler warnings as errors" OFF)
set(PRECAST_SANITIZERS "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# The static library is joined from machine code, which link-time optimisation would not leave.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Contraction would make results depend on the instruction set. Nothing reads the flags of float
# exceptions, and minding them keeps a clamp from being vectorised.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-trapping-math
  $<$<COMPILE_LANGUAGE:C>:-Wshadow> $<$<BOOL:${PRECAST_WERROR}>:-Werror>
  -Wno-missing-field-initializers)
# GCC's unique symbols cannot be made local, and would clash with a static host's.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
# GCC reports this inside LLVM's headers, wrongly.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
# A host that names no build type should still get fast kernels.
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
add_compile_definitions(_GNU_SOURCE PRECAST_VERSION="${PROJECT_VERSION}")
if(PRECAST_SANITIZERS)
  add_compile_options(-fsanitize=${PRECAST_SANITIZERS} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${PRECAST_SANITIZERS})
  # This check rejects some of the command-line options that Debian's libLLVM itself registers.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=vptr>)
  # Precast's own assertions. The C++ keeps NDEBUG, to match a libMLIR built with it.
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-UNDEBUG>)
endif()

if(PRECAST_INSTALL)
  include(GNUInstallDirs)
endif()
# For the error if MLIR is missing, so that one command installs all that the build needs.
if(PRECAST_BUILD_TOOLS)
  set(precast_other_packages "libdnnl-dev liblapacke-dev libopenblas-serial-dev")
endif()
include(tools/cmake/Mlir.cmake)
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()
if(NOT TARGET MLIR AND NOT PRECAST_WHEEL)
  message(STATUS "This MLIR has no libMLIR.so, so only Precast's static library is built")
  set(PRECAST_BUILD_TOOLS OFF)
endif()

add_subdirectory(lib)
if(PRECAST_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(PRECAST_BUILD_TOOLS AND PRECAST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
if(PRECAST_INSTALL)
  include(tools/cmake/Install.cmake)
endif()
