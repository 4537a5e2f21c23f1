// Products and convolutions that add in f32, as products of matrices on all threads.
#ifndef PRECAST_EXECUTE_RUNTIME_PRODUCT_H
#define PRECAST_EXECUTE_RUNTIME_PRODUCT_H

#include "Execute/Runtime/Requests.h"

// The result does not depend on the pool.
bool runProduct(Compute *compute, const StridedNest *nest);

#endif
