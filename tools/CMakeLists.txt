add_library(PrecastTools STATIC common/LoadModel.c common/StatusLine.c common/ToolContext.c)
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
add_library(PrecastRunTools STATIC common/Chart.c common/Html.c common/Inputs.c common/Model.c
  common/Words.c)
target_link_libraries(PrecastRunTools PUBLIC PrecastMeasure PrecastTools)

add_executable(precast-translate precast-translate.c)
target_link_libraries(precast-translate PRIVATE PrecastTools)

file(GLOB run_sources CONFIGURE_DEPENDS precast-run/*.c)
add_executable(precast-run ${run_sources})
target_link_libraries(precast-run PRIVATE PrecastRunTools)

link_system_library(PrecastSearch lapacke lapacke.h "precast-tune needs LAPACKE" liblapacke-dev)
file(GLOB tune_sources CONFIGURE_DEPENDS precast-tune/*.c)
add_executable(precast-tune ${tune_sources})
target_link_libraries(precast-tune PRIVATE PrecastSearch PrecastRunTools)

add_executable(precast-opt precast-opt.c)
target_link_libraries(precast-opt PRIVATE PrecastTools)
