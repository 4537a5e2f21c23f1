cmake_minimum_required(VERSION 3.24)
project(Npu LANGUAGES C CXX)

find_package(Precast 0.1 REQUIRED)

# This host links MLIR's archives. One that links libMLIR.so takes Precast::Precast instead.
add_executable(npu-opt npu-opt.cpp)
target_link_libraries(npu-opt PRIVATE Precast::Static MLIRFuncDialect MLIRParser MLIRPass)
target_compile_features(npu-opt PRIVATE cxx_std_20)
target_compile_options(npu-opt PRIVATE $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
