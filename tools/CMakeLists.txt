add_library(PrecastTools STATIC common/Html.c common/Journal.c common/LoadModel.c
  common/StatusLine.c common/ToolContext.c)
target_include_directories(PrecastTools PUBLIC .)
target_link_libraries(PrecastTools PUBLIC PrecastTranslate PrecastApi)

# Sets PRECAST_<NAME>_INCLUDE_DIR and PRECAST_<NAME>_LIBRARY, which a user may give instead.
function(link_system_library target library header need package)
  string(TOUPPER "PRECAST_${library}" prefix)
  find_path(${prefix}_INCLUDE_DIR ${header})
  find_library(${prefix}_LIBRARY ${library})
  if(NOT ${prefix}_INCLUDE_DIR OR NOT ${prefix}_LIBRARY)
    message(FATAL_ERROR "${need}, and none was found. Install it (Debian: ${package}), or set "
      "PRECAST_BUILD_TOOLS=OFF to build only the libraries.")
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${${prefix}_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE ${${prefix}_LIBRARY})
endfunction()

# Only the runner needs oneDNN, and GCC's OpenMP library to keep it on one thread. Its CMake package
# would ask for OpenCL's headers.
link_system_library(PrecastExecute dnnl oneapi/dnnl/dnnl.h "precast-run needs oneDNN" libdnnl-dev)
target_link_libraries(PrecastExecute PRIVATE gomp)

# For the tools that run a model.
add_library(PrecastRunTools STATIC common/Chart.c common/Inputs.c common/Model.c common/Words.c)
target_link_libraries(PrecastRunTools PUBLIC PrecastMeasure PrecastTools)

link_system_library(PrecastSearch lapacke lapacke.h "precast-tune needs LAPACKE" liblapacke-dev)

# The wheel has one program for all the tools, in which each `main` has a name of its own.
if(PRECAST_WHEEL)
  add_executable(precast-tools common/Bundle.c)
else()
  # This only tells clang-tidy its flags.
  add_library(precast-tools OBJECT EXCLUDE_FROM_ALL common/Bundle.c)
endif()
target_link_libraries(precast-tools PRIVATE PrecastSupport)

function(precast_tool name main_in_wheel)
  file(GLOB sources CONFIGURE_DEPENDS ${name}.c ${name}/*.c)
  if(PRECAST_WHEEL)
    add_library(${name} OBJECT ${sources})
    target_compile_definitions(${name} PRIVATE main=${main_in_wheel})
    target_link_libraries(precast-tools PRIVATE ${name})
  else()
    add_executable(${name} ${sources})
  endif()
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

precast_tool(precast-opt precastOptMain PrecastTools)
precast_tool(precast-run precastRunMain PrecastRunTools)
precast_tool(precast-translate precastTranslateMain PrecastTools)
precast_tool(precast-tune precastTuneMain PrecastSearch PrecastRunTools)

if(PRECAST_WHEEL)
  include(cmake/Wheel.cmake)
endif()
