// A question to a dialect about one op, and the readers that several dialects share to answer it.
// Nobody verifies a front end's ops, so the readers check all that they hand on.
#ifndef PRECAST_DIALECTS_QUERY_H
#define PRECAST_DIALECTS_QUERY_H

#include "Dialects/Descriptions.h"
#include "Numeric/Tensor.h"

typedef struct Query {
  MlirOperation op;
  const struct OpInfo *info;
  Error *error; // for the reason, where there is no answer
  // Whoever asks may hold constants that are not in the IR yet, so the dialect reads them through
  // this. It is null in a verifier, which asks nothing that depends on a constant.
  bool (*readConstant)(void *reader, MlirValue value, Tensor *tensor);
  void *reader;
} Query;

// These fail, or are false, unless the operand is a constant.
bool queryConstant(const Query *query, int operand, Tensor *tensor);
// At most MAX_RANK integers.
bool queryList(const Query *query, int operand, Shape *list);
bool queryIsAll(const Query *query, int operand, double expected);

// The row's axis, for a tensor of `rank` axes; the rank is negative if it is not known.
bool readRowAxis(const Query *query, int rank, int *axis);
// The row's permutation of operand 0. Without the attribute, the axes are reversed.
bool readRowPermutation(const Query *query, Shape *permutation);
// (data, gamma, beta), and for a batch norm (mean, variance), with the row's axis and an `epsilon`.
bool describePlainNorm(const Query *query, Norm *norm);

// These serve a row's `greatestIndex`. Each is DYNAMIC if it is not known.
int64_t greatestSizeOf(MlirValue value);         // along any axis
int64_t greatestOperandSize(const Query *query); // the same, of operand 0
int64_t lastIndexOfSize(int64_t size);           // zero for an empty axis
int64_t lastIndexOfRowAxis(const Query *query);  // of operand 0

MlirType signatureOf(const struct OpInfo *info, MlirOperation function);
// Whether a function or a variable can be reached from outside the module.
bool isPublic(const struct OpInfo *info, MlirOperation symbol);
// The result type of the gather, if it took its rows from this table instead.
MlirType typeOfRows(MlirOperation gather, MlirValue table);

#endif
