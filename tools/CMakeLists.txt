add_library(PrecastTools STATIC common/LoadModel.c common/StatusLine.c common/ToolContext.c)
target_include_directories(PrecastTools PUBLIC .)
target_link_libraries(PrecastTools PUBLIC PrecastTranslate PrecastApi)

# Only the runner needs oneDNN, and GCC's OpenMP library to keep it on one thread. Its CMake package
# would ask for OpenCL's headers.
find_path(PRECAST_DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.h)
find_library(PRECAST_DNNL_LIBRARY dnnl)
if(NOT PRECAST_DNNL_INCLUDE_DIR OR NOT PRECAST_DNNL_LIBRARY)
  message(FATAL_ERROR "precast-run needs oneDNN, and none was found. Install it (Debian: "
    "libdnnl-dev), or set PRECAST_BUILD_TOOLS=OFF to build only the libraries.")
endif()
target_include_directories(PrecastExecute SYSTEM PRIVATE ${PRECAST_DNNL_INCLUDE_DIR})
target_link_libraries(PrecastExecute PRIVATE ${PRECAST_DNNL_LIBRARY} gomp)

# For the tools that run a model.
add_library(PrecastRunTools STATIC common/Chart.c common/Html.c common/Inputs.c common/Model.c
  common/Words.c)
target_link_libraries(PrecastRunTools PUBLIC PrecastMeasure PrecastTools)

add_executable(precast-translate precast-translate.c)
target_link_libraries(precast-translate PRIVATE PrecastTools)

file(GLOB run_sources CONFIGURE_DEPENDS precast-run/*.c)
add_executable(precast-run ${run_sources})
target_link_libraries(precast-run PRIVATE PrecastRunTools)

find_path(PRECAST_LAPACKE_INCLUDE_DIR lapacke.h)
find_library(PRECAST_LAPACKE_LIBRARY lapacke)
if(NOT PRECAST_LAPACKE_INCLUDE_DIR OR NOT PRECAST_LAPACKE_LIBRARY)
  message(FATAL_ERROR "precast-tune needs LAPACKE, and none was found. Install it (Debian: "
    "liblapacke-dev), or set PRECAST_BUILD_TOOLS=OFF to build only the libraries.")
endif()
target_include_directories(PrecastSearch SYSTEM PRIVATE ${PRECAST_LAPACKE_INCLUDE_DIR})
target_link_libraries(PrecastSearch PRIVATE ${PRECAST_LAPACKE_LIBRARY})
file(GLOB tune_sources CONFIGURE_DEPENDS precast-tune/*.c)
add_executable(precast-tune ${tune_sources})
target_link_libraries(precast-tune PRIVATE PrecastSearch PrecastRunTools)

add_executable(precast-opt precast-opt.c)
target_link_libraries(precast-opt PRIVATE PrecastTools)
