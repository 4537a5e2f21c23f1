// glibc has them in libmvec, which comes with libm, under the names of the x86-64 vector ABI. Those
// for AVX2 take four values.
#include "Execute/Runtime/VectorFunctions.h"

#include "IR/Attributes.h"

#include <math.h>
#include <string.h>

#if defined(__x86_64__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 35)

// X(name, flatBelow)
#define FOR_EACH_FUNCTION(X)                                                                       \
  X(cos, 0) X(erf, 0) X(erfc, 0) X(exp, -128) X(log, 0) X(sin, 0) X(tanh, 0)

// Only compiled kernels call them, so their types do not matter here.
#define X(function, ...) void function##OfFour(void) __asm__("_ZGVdN4v_" #function);
FOR_EACH_FUNCTION(X)
#undef X

static const VectorFunction *availableFunctions(void) {
#define X(function, flatBelow_)                                                                    \
  {.op = "math." #function,                                                                        \
   .name = "precast_" #function,                                                                   \
   .vectorName = "precast_four_" #function,                                                        \
   .scalar = function,                                                                             \
   .vector = function##OfFour,                                                                     \
   .flatBelow = flatBelow_},
  static const VectorFunction FUNCTIONS[] = {FOR_EACH_FUNCTION(X){0}};
#undef X
  return __builtin_cpu_supports("avx2") ? FUNCTIONS : NULL;
}

#else

static const VectorFunction *availableFunctions(void) { return NULL; }

#endif

#define FOR_EACH_AVAILABLE(function)                                                               \
  for (const VectorFunction *function = availableFunctions(); function && function->op; ++function)

const VectorFunction *findVectorFunction(const char *op) {
  FOR_EACH_AVAILABLE(function) {
    if (strcmp(function->op, op) == 0)
      return function;
  }
  return NULL;
}

// Nothing calls a vector form until LLVM's vectoriser does, so a global holds its address, lest it
// be dropped before.
void declareVectorFunctions(Text *text) {
  FOR_EACH_AVAILABLE(function) {
    textFormat(text,
               "func.func private @%1$s(f64) -> f64 attributes {llvm.readnone, passthrough = [\n"
               "  \"nounwind\", \"willreturn\",\n"
               "  [\"vector-function-abi-variant\", \"_ZGV_LLVM_N4v_%1$s(%2$s)\"]]}\n"
               "llvm.func @%2$s(vector<4xf64>) -> vector<4xf64>\n"
               "llvm.mlir.global constant @%2$s_address() : !llvm.ptr {\n"
               "  %%address = llvm.mlir.addressof @%2$s : !llvm.ptr\n"
               "  llvm.return %%address : !llvm.ptr\n"
               "}\n",
               function->name, function->vectorName);
  }
}

void bindVectorFunctions(MlirExecutionEngine engine) {
  FOR_EACH_AVAILABLE(function) {
    mlirExecutionEngineRegisterSymbol(engine, stringRef(function->name), function->scalar);
    mlirExecutionEngineRegisterSymbol(engine, stringRef(function->vectorName), function->vector);
  }
}
