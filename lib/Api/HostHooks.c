// The hooks of a host's dialect. They call the host's functions, and check what those say against
// the op: nothing is taken on trust.
#include "Api/HostDialect.h"

#include "Dialects/Ports.h"
#include "Support/Checked.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

// What an axis holds until the host sets it.
enum { UNSET_AXIS = INT_MIN };

static const PrecastTypedOp *rowOf(const OpInfo *info) {
  const HostDialect *host = (const HostDialect *)findOpKind(info->name).dialect;
  return &host->rows[info - host->ops];
}

// Makes `*axis`, as the host wrote it in `field`, count from the front of the value's shape.
static bool resolveAxis(const char *field, MlirValue value, int *axis, Error *error) {
  int written = *axis;
  int rank = valueRank(value);
  if (written == UNSET_AXIS)
    return FAIL(error, "the host did not set its %s", field);
  if (rank < 0 && written < 0)
    return FAIL(error, "a negative %s needs a tensor of known rank", field);
  *axis = normalizeAxis(written, rank < 0 ? MAX_RANK : rank);
  if (*axis < 0)
    return FAIL(error, "the host gave %d as its %s, which is no axis", written, field);
  return true;
}

bool describeHostNorm(const Query *query, Norm *norm) {
  MlirOperation op = query->op;
  if (operandCount(op) != NORM_OPERANDS || resultCount(op) < 1)
    return FAIL(query->error, "it has the wrong number of operands or results");
  for (int i = 1; i < resultCount(op); ++i)
    if (isUsed(mlirOperationGetResult(op, i)))
      return FAIL(query->error, "a result after its first is used");
  PrecastBatchNorm given = {.axis = UNSET_AXIS, .epsilon = NAN};
  if (!rowOf(query->info)->op.describeBatchNorm(op, &given))
    return FAIL(query->error, "the host asked for it to be left alone");
  *norm = (Norm){.data = operandOf(op, NORM_DATA),
                 .gamma = operandOf(op, NORM_GAMMA),
                 .beta = operandOf(op, NORM_BETA),
                 .mean = operandOf(op, NORM_MEAN),
                 .variance = operandOf(op, NORM_VARIANCE),
                 .axis = given.axis,
                 .epsilon = given.epsilon};
  return resolveAxis("axis", norm->data, &norm->axis, query->error);
}

enum { INPUT, WEIGHT, BIAS, MOST_LAYER_OPERANDS };

static bool resolveChannelAxes(MlirOperation op, ChannelAxes *axes, Error *error) {
  if (!resolveAxis("inputAxis", operandOf(op, INPUT), &axes->input, error))
    return false;
  if (!resolveAxis("outputAxis", resultOf(op), &axes->output, error))
    return false;
  if (!resolveAxis("weightInputAxis", operandOf(op, WEIGHT), &axes->weightInput, error))
    return false;
  if (!resolveAxis("weightOutputAxis", operandOf(op, WEIGHT), &axes->weightOutput, error))
    return false;
  if (axes->weightInput == axes->weightOutput)
    return FAIL(error, "the host gave its weight one axis for both inputs and outputs");
  return true;
}

bool describeHostConvolution(const Query *query, Contraction *convolution) {
  MlirOperation op = query->op;
  if (operandCount(op) > MOST_LAYER_OPERANDS)
    return FAIL(query->error, "it has more operands than an input, a weight and a bias");
  PrecastConvolution given = {.inputAxis = UNSET_AXIS,
                              .outputAxis = UNSET_AXIS,
                              .weightInputAxis = UNSET_AXIS,
                              .weightOutputAxis = UNSET_AXIS,
                              .groups = 1};
  if (!rowOf(query->info)->op.describeConvolution(op, &given))
    return FAIL(query->error, "the host asked for it to be left alone");
  if (given.groups < 1)
    return FAIL(query->error, "the host gave it fewer than one group");
  ChannelAxes axes = {.input = given.inputAxis,
                      .output = given.outputAxis,
                      .weightInput = given.weightInputAxis,
                      .weightOutput = given.weightOutputAxis};
  if (!resolveChannelAxes(op, &axes, query->error))
    return false;
  *convolution = plainConvolution(axes, valueRank(operandOf(op, WEIGHT)));
  convolution->bias = operandCount(op) > BIAS ? BIAS : NO_OPERAND;
  convolution->groups = given.groups;
  convolution->seesAllTaps = given.unpadded;
  return true;
}

// Products.

enum { RESULT = 2, TERMS_OF_FORMULA };

// The letters of "mk,kn->mn", for each of the three tensors.
typedef struct Einsum {
  char letters[TERMS_OF_FORMULA][MAX_RANK + 1];
} Einsum;

static bool parseEinsum(const char *text, Einsum *einsum) {
  static const char *const ENDS[TERMS_OF_FORMULA] = {",", "->", ""};
  *einsum = (Einsum){0};
  for (int term = 0; term < TERMS_OF_FORMULA; ++term) {
    char *letters = einsum->letters[term];
    for (int axis = 0; isalpha((unsigned char)*text); ++axis, ++text) {
      if (axis == MAX_RANK || strchr(letters, *text))
        return false;
      letters[axis] = *text;
    }
    if (strncmp(text, ENDS[term], strlen(ENDS[term])) != 0)
      return false;
    text += strlen(ENDS[term]);
  }
  return *text == '\0';
}

static int axisOfLetter(const Einsum *einsum, int term, char letter) {
  const char *found = strchr(einsum->letters[term], letter);
  return found ? (int)(found - einsum->letters[term]) : NO_AXIS;
}

static MlirValue valueOfTerm(MlirOperation op, int term) {
  return term == RESULT ? resultOf(op) : operandOf(op, term);
}

// The letter must stand in two tensors or more, for axes of one size.
static bool linkLetter(MlirOperation op, const Einsum *einsum, char letter, AxisLink *link) {
  int axes[TERMS_OF_FORMULA];
  int count = 0;
  int64_t size = DYNAMIC;
  for (int term = 0; term < TERMS_OF_FORMULA; ++term) {
    Shape shape;
    axes[term] = axisOfLetter(einsum, term, letter);
    if (axes[term] == NO_AXIS)
      continue;
    if (!valueShape(valueOfTerm(op, term), &shape) || !dimsCompatible(size, shape.dims[axes[term]]))
      return false;
    size = maxInt(size, shape.dims[axes[term]]);
    ++count;
  }
  *link = (AxisLink){.input = axes[INPUT], .weight = axes[WEIGHT], .result = axes[RESULT]};
  return count > 1;
}

// The result's letters come first, so that the free axes are in its order.
static bool linkLetters(MlirOperation op, const Einsum *einsum, Contraction *product) {
  for (int term = RESULT; term >= INPUT; --term) {
    for (const char *letter = einsum->letters[term]; *letter; ++letter) {
      AxisLink link;
      if (!linkLetter(op, einsum, *letter, &link))
        return false;
      if (term == WEIGHT && link.result == NO_AXIS)
        addSummedAxis(product, link.input, link.weight);
      else if (term == RESULT && link.weight == NO_AXIS)
        addInputFreeAxis(product, link.input, link.result);
      else if (term == RESULT && link.input == NO_AXIS)
        addWeightFreeAxis(product, link.weight, link.result);
      else if (term == RESULT)
        addBatchAxis(product, link);
    }
  }
  return true;
}

bool describeHostProduct(const Query *query, Contraction *product) {
  MlirOperation op = query->op;
  const char *formula = rowOf(query->info)->describeProduct(op);
  Einsum einsum;
  if (!formula)
    return FAIL(query->error, "the host asked for it to be left alone");
  if (!parseEinsum(formula, &einsum))
    return FAIL(query->error, "the host gave '%s', which is not of the form mk,kn->mn", formula);
  *product = plainProduct();
  product->bias = operandCount(op) > BIAS ? BIAS : NO_OPERAND;
  product->symmetric = product->bias == NO_OPERAND;
  bool hasRanks = true;
  for (int term = 0; term < TERMS_OF_FORMULA; ++term)
    hasRanks &= valueRank(valueOfTerm(op, term)) == (int)strlen(einsum.letters[term]);
  if (!hasRanks || !linkLetters(op, &einsum, product))
    return FAIL(query->error, "the host gave '%s', which does not fit its shapes", formula);
  return true;
}

bool describeHostReducedAxes(const Query *query, AxisSet *axes) {
  int rank = valueRank(operandOf(query->op, 0));
  *axes = 0;
  if (!rowOf(query->info)->describeReduction(query->op, axes))
    return FAIL(query->error, "the host asked for it to be left alone");
  if (rank < 0 || (*axes & ~allAxes(rank)))
    return FAIL(query->error, "the host gave an axis that its operand lacks");
  return true;
}

// Verifying.

static bool takesThatManyOperands(const OpInfo *info, int count) {
  switch (info->role) {
  case ROLE_ELEMENTWISE: return count == operatorArity(info->op);
  case ROLE_REDUCE:
  case ROLE_CAST: return count == 1;
  case ROLE_MATMUL: return count > WEIGHT && count <= MOST_LAYER_OPERANDS;
  default: return count > 0;
  }
}

static bool checkDataTypes(const Query *query) {
  MlirOperation op = query->op;
  const OpInfo *info = query->info;
  bool mayDiffer = info->role == ROLE_CAST || info->role == ROLE_MATMUL ||
                   (info->ports && resultLetter(info, 0) != PORT_DATA);
  for (int i = 0; !mayDiffer && i < operandCount(op); ++i) {
    bool isData = info->ports ? operandLetter(info, i) == PORT_DATA : i == 0;
    if (isData && valueDType(operandOf(op, i)) != valueDType(resultOf(op)))
      return FAIL(query->error, "its operands and its result differ in element type");
  }
  return true;
}

bool verifyHostOp(const Query *query) {
  MlirOperation op = query->op;
  if (!takesThatManyOperands(query->info, operandCount(op)) || resultCount(op) != 1 ||
      mlirOperationGetNumRegions(op) > 0)
    return FAIL(query->error, "it has the wrong number of operands, results or regions");
  if (!checkDataTypes(query))
    return false;
  // A reduction whose axes are not known is no reduction to the analyses.
  AxisSet axes;
  return query->info->role != ROLE_REDUCE || describeHostReducedAxes(query, &axes);
}
