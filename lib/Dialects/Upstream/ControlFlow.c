// The func, scf and cf dialects, which hold a program together. Their ops hand on values of any
// type, so each row's role says all that there is to know.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#define OP(name_, role_) .name = (name_), .role = ROLE_##role_, .ports = "T:T", .types = ANY_DTYPE

static const OpInfo FUNC_OPS[] = {
    {OP("func.func", FUNCTION), .attr = "sym_name",
     .names = {.signature = "function_type",
               .visibility = "sym_visibility",
               .arguments = "arg_attrs",
               .noInline = "no_inline"}},
    {OP("func.call", CALL), .attr = "callee", .names.noInline = "no_inline"},
    {OP("func.return", YIELD)},
};

const Dialect FUNC_DIALECT = {.name = "func", .ops = FUNC_OPS, .opCount = COUNT_OF(FUNC_OPS)};

static const OpInfo SCF_OPS[] = {
    {OP("scf.if", IF)},
    {OP("scf.index_switch", SWITCH)},
    {OP("scf.execute_region", SCOPE)},
    {OP("scf.for", FOR), .names = {.unsignedBounds = "unsignedCmp"}},
    {OP("scf.while", TWO_PHASE_WHILE)},
    {OP("scf.condition", CONDITION)},
    {OP("scf.yield", YIELD)},
};

const Dialect SCF_DIALECT = {.name = "scf", .ops = SCF_OPS, .opCount = COUNT_OF(SCF_OPS)};

// Without ports, the values that a branch hands on keep their types.
static const OpInfo CF_OPS[] = {
    {.name = "cf.br", .role = ROLE_BRANCH},
    {.name = "cf.cond_br", .role = ROLE_CONDITIONAL_BRANCH},
    {.name = "cf.assert", .role = ROLE_ASSERT, .attr = "msg"},
};

const Dialect CF_DIALECT = {.name = "cf", .ops = CF_OPS, .opCount = COUNT_OF(CF_OPS)};
