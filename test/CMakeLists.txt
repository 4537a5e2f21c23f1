find_program(PRECAST_LIT NAMES lit HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(PRECAST_PYTHON NAMES python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin
  DOC "A Python with the packages of test/requirements.txt")

# A C program in test/<layer>/ exposes that layer to the tests, as build/bin/test-<name>.
function(precast_test_program name source)
  add_executable(test-${name} ${source})
  target_link_libraries(test-${name} PRIVATE ${ARGN})
endfunction()

precast_test_program(host Api/Host.c Precast::Precast)
precast_test_program(typed-host Api/TypedHost.c Precast::Precast)
precast_test_program(lend-mapping Api/LendMapping.c Precast::Precast)
precast_test_program(npy-copy Formats/Npy/NpyCopy.c PrecastFormats)
precast_test_program(convert Numeric/Convert.c PrecastNumeric)
precast_test_program(kernels Numeric/Kernels/Compare.c PrecastNumeric)
precast_test_program(reduce-weights Numeric/ReduceWeights.c PrecastNumeric)
precast_test_program(map Support/Map.c PrecastSupport)
precast_test_program(product-host Rewrite/ProductHost.c PrecastApi)
precast_test_program(find-norms Analysis/Norms/FindNorms.c PrecastTools)
precast_test_program(print-bounds Analysis/PrintBounds.c PrecastTools)

# A libFuzzer target. Every build compiles it; only that of test/large/fuzz.py links it.
function(precast_fuzzer name layer)
  add_library(fuzz-${name} OBJECT ${ARGN})
  target_link_libraries(fuzz-${name} PUBLIC ${layer})
  set_target_properties(fuzz-${name} PROPERTIES C_VISIBILITY_PRESET default)
  if(PRECAST_SANITIZERS MATCHES fuzzer-no-link)
    precast_test_program(fuzz-${name} "" fuzz-${name} -fsanitize=fuzzer)
  endif()
endfunction()

precast_fuzzer(npy PrecastFormats Formats/Npy/NpyFuzzer.c)
precast_fuzzer(tosa PrecastTranslate Translate/TosaFuzzer.c Translate/TosaMutator.c)

# The tests build the examples against an installed prefix. This only tells clang-tidy their flags.
file(GLOB examples ../docs/examples/*/*.c ../docs/examples/*/*.cpp)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(examples PRIVATE Precast::Precast)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${PRECAST_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
