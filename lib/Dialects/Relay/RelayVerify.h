// What the files of the relay dialect's verifier share. RelayVerify.c says how they fit together.
#ifndef PRECAST_DIALECTS_RELAY_RELAYVERIFY_H
#define PRECAST_DIALECTS_RELAY_RELAYVERIFY_H

#include "Dialects/Dialect.h"

// The op under test. Its operands and results are ranked tensors, as many as it takes.
typedef struct Check {
  MlirOperation op;
  const OpInfo *info;
  Shape data; // of operand #0
  Error *error;
} Check;

// Each of these is false, with the reason in the check's error, if the op is not valid. A
// message there for a valid op is a warning.

// RelayVerifyNames.c: the op has no attribute that it does not take.
bool verifyRelayAttributeNames(const Check *check);

// RelayVerifyShapes.c: the rules of each kind of op, as FOR_EACH_RELAY_OP names them.
bool verifyRelayBiasAdd(const Check *check);
bool verifyRelayBucketize(const Check *check);
bool verifyRelayCast(const Check *check);
bool verifyRelayConst(const Check *check);
bool verifyRelayDense(const Check *check);
bool verifyRelayDropout(const Check *check);
bool verifyRelayElementwise(const Check *check);
bool verifyRelayExpandDims(const Check *check);
bool verifyRelayJoin(const Check *check);
bool verifyRelayL2Normalize(const Check *check);
bool verifyRelayNonZero(const Check *check);
bool verifyRelayNorm(const Check *check);
bool verifyRelayReduce(const Check *check);
bool verifyRelayReshape(const Check *check);
bool verifyRelayShapeOf(const Check *check);
bool verifyRelaySoftmax(const Check *check);
bool verifyRelaySuppression(const Check *check);
bool verifyRelayTopK(const Check *check);
bool verifyRelayTranspose(const Check *check);
bool verifyRelayWindow(const Check *check);

#endif
