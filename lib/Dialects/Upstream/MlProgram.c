// The globals of the ml_program dialect, which are variables to Precast.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#define OP(name_, role_, ports_)                                                                   \
  .name = "ml_program." name_, .role = ROLE_##role_, .ports = (ports_), .types = ANY_DTYPE
#define GLOBAL                                                                                     \
  OP("global", VARIABLE, ":"), .attr = "sym_name",                                                 \
      .names = {.visibility = "sym_visibility", .elementType = "type", .initialValue = "value"}

// A global whose values may come from outside the module is left as an unknown op.
static const OpInfo *refineGlobal(MlirOperation op) {
  static const OpInfo OWN = {GLOBAL};
  static const OpInfo FOREIGN = {.name = "ml_program.global", .role = ROLE_UNKNOWN};
  MlirAttribute value = getAttr(op, OWN.names.initialValue);
  bool hasNumbers = value.ptr && (mlirAttributeIsAElements(value) || mlirAttributeIsAFloat(value) ||
                                  mlirAttributeIsAInteger(value));
  bool othersMayWrite = isPublic(&OWN, op) && hasAttr(op, "is_mutable");
  return hasNumbers && !othersMayWrite ? &OWN : &FOREIGN;
}

static const OpInfo OPS[] = {
    {GLOBAL, .refine = refineGlobal},
    {OP("global_load", VARIABLE_ACCESS, ":T"), .attr = "global"},
    {OP("global_load_const", VARIABLE_ACCESS, ":T"), .attr = "global"},
    {OP("global_store", VARIABLE_ACCESS, "T:"), .attr = "global"},
};

static const char *limitTypes(const Query *query, DType from, DTypeSet *types) {
  (void)from;
  (void)types;
  return isPublic(query->info, query->op) ? "it is public" : NULL;
}

const Dialect ML_PROGRAM_DIALECT = {
    .name = "ml_program", .ops = OPS, .opCount = COUNT_OF(OPS), .limitTypes = limitTypes};
