// A host's table as a Dialect, and the hooks that call the host.
#ifndef PRECAST_API_HOSTDIALECT_H
#define PRECAST_API_HOSTDIALECT_H

#include "precast/HostOps.h"

#include "Dialects/Dialect.h"

typedef struct HostDialect {
  Dialect dialect;
  const void *table;    // as the host gave it
  PrecastTypedOp *rows; // a copy, in the longer of the two forms
  char *name;
  OpInfo ops[]; // one for each row
} HostDialect;

bool describeHostNorm(const Query *query, Norm *norm);
bool describeHostConvolution(const Query *query, Contraction *convolution);
bool describeHostProduct(const Query *query, Contraction *product);
bool describeHostReducedAxes(const Query *query, AxisSet *axes);
// For the roles that only a typed row has.
bool verifyHostOp(const Query *query);

#endif
