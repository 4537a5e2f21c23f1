find_program(PRECAST_LIT NAMES lit HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(PRECAST_PYTHON NAMES python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin
  DOC "A Python with the packages of test/requirements.txt")

# A C program in test/<layer>/ exposes that layer to the tests, as build/bin/test-<name>.
function(precast_test_program name source)
  add_executable(test-${name} ${source})
  target_link_libraries(test-${name} PRIVATE ${ARGN})
endfunction()

precast_test_program(npy-copy Formats/NpyCopy.c PrecastFormats)

# test/large/fuzz.py builds and runs these.
if(PRECAST_SANITIZERS MATCHES fuzzer-no-link)
  precast_test_program(fuzz-npy Formats/NpyFuzzer.c PrecastFormats -fsanitize=fuzzer)
  precast_test_program(fuzz-tosa Translate/TosaFuzzer.c PrecastTranslate -fsanitize=fuzzer)
  target_sources(test-fuzz-tosa PRIVATE Translate/TosaMutator.c)
  # libFuzzer looks for the mutator by name.
  set_target_properties(test-fuzz-tosa PROPERTIES C_VISIBILITY_PRESET default)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${PRECAST_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
