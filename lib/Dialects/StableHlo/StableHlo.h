// StableHLO's hooks, for its table. Those that describe an op may rely on what its verifier checks.
#ifndef PRECAST_DIALECTS_STABLEHLO_STABLEHLO_H
#define PRECAST_DIALECTS_STABLEHLO_STABLEHLO_H

#include "Dialects/Dialect.h"

#define HLO_INTEGERS (SIGNED_DTYPES | UNSIGNED_DTYPES)
#define HLO_NUMBERS (REAL_DTYPES | HLO_INTEGERS)
#define HLO_OP(name_, role_, ports_, types_)                                                       \
  .name = "stablehlo." name_, .role = ROLE_##role_, .ports = (ports_), .types = (types_)

// StableHloVerify.c: what the verifiers share. Each fails with the reason in the query's error.

// As a number of operands.
enum { ONE_OR_MORE = -1 };
// All of them must be ranked tensors.
bool checkCounts(const Query *query, int operands, int results, int regions);
bool checkSameElements(const Query *query, MlirValue a, MlirValue b);
// Whether the first result may have this shape.
bool checkResultShape(const Query *query, const Shape *shape);
// The attribute must be there. `length` may be negative, for any.
bool requireList(const Query *query, const char *name, int length, Shape *list);
// The attribute must be one of so many axes.
bool checkAxis(const Query *query, const char *name, int rank);
Shape shapeOfOperand(MlirOperation op, int operand);

bool verifyHloConstant(const Query *query);
bool verifyHloElementwise(const Query *query);
bool verifyHloComparison(const Query *query);
bool verifyHloConversion(const Query *query);
bool verifyHloIota(const Query *query);
bool verifyHloSize(const Query *query);
bool verifyHloTopK(const Query *query);
bool verifyHloWhile(const Query *query);
bool verifyHloBranches(const Query *query);

// StableHloMoves.c

bool verifyHloMove(const Query *query);
bool verifyHloGather(const Query *query);
bool verifyHloReshape(const Query *query);
bool verifyHloTranspose(const Query *query);
bool verifyHloBroadcast(const Query *query);
bool verifyHloConcatenation(const Query *query);
bool verifyHloReversal(const Query *query);
bool verifyHloSlice(const Query *query);
bool verifyHloPad(const Query *query);
bool describeHloSlice(const Query *query, Slice *slice);
bool describeHloPadding(const Query *query, Padding *padding);
MlirValue emitHloBroadcast(Emitter *emitter, MlirValue value, AxisSet axes, MlirValue like);
bool hloGathersRows(MlirOperation gather);
MlirValue emitHloGatherLike(Emitter *emitter, MlirOperation gather, MlirValue table);

// StableHloProducts.c

bool verifyHloProduct(const Query *query);
bool describeHloConvolution(const Query *query, Contraction *convolution);
bool describeHloDot(const Query *query, Contraction *product);
bool describeHloDotGeneral(const Query *query, Contraction *product);

// StableHloRegions.c: the ops whose region is a function of elements.

bool verifyHloReduce(const Query *query);
bool verifyHloReduceWindow(const Query *query);
const OpInfo *refineHloReduce(MlirOperation op);
const OpInfo *refineHloReduceWindow(MlirOperation op);
const OpInfo *refineHloScatter(MlirOperation op);
const OpInfo *refineHloSort(MlirOperation op);
bool describeHloListedAxes(const Query *query, AxisSet *axes);
int hloPoolChannelAxis(const Query *query);

#endif
