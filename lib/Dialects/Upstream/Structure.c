// The upstream dialects that hold a program together: func, scf, tensor and linalg. Precast
// retypes them and folds none.
#include "Dialects/Graph.h"
#include "Support/Checked.h"

#include <string.h>

#define ROW(name, role) {name, role, OPERATOR_NONE, "T:T", ANY_DTYPE}

static const OpInfo FUNC_OPS[] = {
    {"func.func", ROLE_FUNCTION, OPERATOR_NONE, ":", ANY_DTYPE, "sym_name"},
    {"func.call", ROLE_CALL, OPERATOR_NONE, "T:T", ANY_DTYPE, "callee"},
    ROW("func.return", ROLE_YIELD),
};

const Dialect FUNC_DIALECT = {"func", FUNC_OPS, COUNT_OF(FUNC_OPS)};

static const OpInfo SCF_OPS[] = {
    ROW("scf.if", ROLE_IF),
    ROW("scf.index_switch", ROLE_IF),
    ROW("scf.execute_region", ROLE_IF),
    ROW("scf.for", ROLE_FOR),
    ROW("scf.while", ROLE_TWO_PHASE_WHILE),
    ROW("scf.condition", ROLE_CONDITION),
    ROW("scf.yield", ROLE_YIELD),
};

const Dialect SCF_DIALECT = {"scf", SCF_OPS, COUNT_OF(SCF_OPS)};

// Sizes and indices are of index type, which never changes, so one letter serves for all operands.
static const OpInfo TENSOR_OPS[] = {
    ROW("tensor.empty", ROLE_EMPTY),
    ROW("tensor.cast", ROLE_MOVE),
    ROW("tensor.collapse_shape", ROLE_MOVE),
    ROW("tensor.expand_shape", ROLE_MOVE),
    ROW("tensor.concat", ROLE_MOVE),
    ROW("tensor.extract", ROLE_MOVE),
    ROW("tensor.extract_slice", ROLE_MOVE),
    ROW("tensor.insert", ROLE_MOVE),
    ROW("tensor.insert_slice", ROLE_MOVE),
    ROW("tensor.from_elements", ROLE_MOVE),
    ROW("tensor.splat", ROLE_MOVE),
    ROW("tensor.pad", ROLE_MOVE),
    ROW("tensor.generate", ROLE_MOVE),
    ROW("tensor.yield", ROLE_YIELD),
    ROW("tensor.dim", ROLE_OTHER),
    ROW("tensor.rank", ROLE_OTHER),
    {"tensor.reshape", ROLE_MOVE, OPERATOR_NONE, "TI:T", ANY_DTYPE},
    {"tensor.gather", ROLE_GATHER, OPERATOR_NONE, "TI:T", ANY_DTYPE},
    {"tensor.scatter", ROLE_MOVE, OPERATOR_NONE, "TTI:T", ANY_DTYPE},
};

const Dialect TENSOR_DIALECT = {"tensor", TENSOR_OPS, COUNT_OF(TENSOR_OPS)};

// A body computes with arith, which has neither unsigned types nor arithmetic on truth values.
#define BODY_TYPES (REAL_DTYPES | SIGNED_DTYPES)
#define STRUCTURED(name, role) {name, role, OPERATOR_NONE, "T:T", BODY_TYPES, .structured = true}

static const OpInfo LINALG_OPS[] = {
    ROW("linalg.yield", ROLE_YIELD),
    ROW("linalg.pack", ROLE_MOVE),
    ROW("linalg.unpack", ROLE_MOVE),
    {"linalg.softmax", ROLE_OTHER, OPERATOR_EXP, "T:T", REAL_DTYPES},
    STRUCTURED("linalg.fill", ROLE_MOVE),
    STRUCTURED("linalg.broadcast", ROLE_MOVE),
    STRUCTURED("linalg.transpose", ROLE_MOVE),
    {"linalg.fill_rng_2d", ROLE_UNKNOWN},
    {"linalg.index", ROLE_UNKNOWN},
};

static const OpInfo *classifyLinalg(const char *name) {
  static const OpInfo PRODUCT = STRUCTURED("linalg.*matmul*", ROLE_MATMUL);
  static const OpInfo CONVOLUTION = STRUCTURED("linalg.*conv*", ROLE_CONVOLUTION);
  static const OpInfo ANY = STRUCTURED("linalg.*", ROLE_OTHER);
  static const char *const PRODUCTS[] = {"matmul", "matvec", "vecmat",
                                         "mmt4d",  ".dot",   ".contract"};
  if (strstr(name, "winograd"))
    return NULL;
  for (size_t i = 0; i < COUNT_OF(PRODUCTS); ++i)
    if (strstr(name, PRODUCTS[i]))
      return &PRODUCT;
  return strstr(name, "conv") ? &CONVOLUTION : &ANY;
}

static const char *limitLinalgTypes(Graph *graph, MlirOperation op, DType from, DTypeSet *types) {
  (void)types;
  if (!kindOf(graph, op).info->structured)
    return NULL;
  // A named op's body is not printed, so a cast that keeps the meaning of its inputs would be lost.
  if (strstr(opName(op), "unsigned") || attrMentions(op, "cast", "unsigned"))
    return "it reads its operands as unsigned";
  return from == DTYPE_I1 || dtypeIsUnsigned(from) ? "its body cannot compute in another type"
                                                   : NULL;
}

const Dialect LINALG_DIALECT = {"linalg", LINALG_OPS, COUNT_OF(LINALG_OPS),
                                .classify = classifyLinalg, .limitTypes = limitLinalgTypes};
