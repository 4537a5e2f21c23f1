// Compiled kernels, kept for all the programs that share the cache. Variants of one model have most
// of their ops in common, so only the first pays for those.
//
// A cache serves one context, and one thread at a time. It must outlive its programs.
#ifndef PRECAST_EXECUTE_KERNELCACHE_H
#define PRECAST_EXECUTE_KERNELCACHE_H

#include "Execute/Values.h"

typedef struct KernelCache KernelCache;

// As the number of a kernel.
enum { NO_KERNEL = -1 };

// Null if memory ran out.
KernelCache *kernelCacheCreate(MlirContext context);
// Accepts null.
void kernelCacheDestroy(KernelCache *cache);

// Takes over a function that `outlineOp` made, and gives its number. NO_KERNEL on failure.
int64_t addKernel(KernelCache *cache, MlirOperation function, Error *error);
// Compiles all that were added since the last call, which is quicker than one at a time. One that
// fails is left for `compileKernel` to explain.
void compileNewKernels(KernelCache *cache);
// Does nothing if the kernel has its code.
bool compileKernel(KernelCache *cache, int64_t kernel, Error *error);
// The kernel is compiled. Appends its results.
bool runCompiledKernel(KernelCache *cache, int64_t kernel, Compute *compute, const Tensor *inputs,
                       TensorList *results);

#endif
