#include "Dialects/Dialect.h"

#include "Support/Checked.h"

#include <string.h>

static const Dialect *const BUILT_IN[] = {&TOSA_DIALECT, &RELAY_DIALECT,  &ARITH_DIALECT,
                                          &MATH_DIALECT, &TENSOR_DIALECT, &LINALG_DIALECT,
                                          &SCF_DIALECT,  &FUNC_DIALECT,   &TF_DIALECT,
                                          &TFL_DIALECT,  &ONNX_DIALECT,   &STABLEHLO_DIALECT};

enum { MAX_HOST_DIALECTS = 64 };

// Entries only ever go from null to a dialect, so passes read them without a lock.
static const Dialect *_Atomic hostDialects[MAX_HOST_DIALECTS];

static bool isNamed(const Dialect *dialect, const char *name, size_t length) {
  return strncmp(dialect->name, name, length) == 0 && dialect->name[length] == '\0';
}

static const Dialect *findDialect(const char *name, size_t length) {
  for (size_t i = 0; i < COUNT_OF(BUILT_IN); ++i)
    if (isNamed(BUILT_IN[i], name, length))
      return BUILT_IN[i];
  for (size_t i = 0; i < MAX_HOST_DIALECTS && hostDialects[i]; ++i)
    if (isNamed(hostDialects[i], name, length))
      return hostDialects[i];
  return NULL;
}

bool addDialect(const Dialect *dialect) {
  size_t length = strlen(dialect->name);
  if (findDialect(dialect->name, length))
    return false;
  for (size_t i = 0; i < MAX_HOST_DIALECTS; ++i) {
    const Dialect *present = NULL;
    if (atomic_compare_exchange_strong(&hostDialects[i], &present, dialect))
      return true;
    if (isNamed(present, dialect->name, length))
      return false;
  }
  return false;
}

OpKind findOpKind(const char *name) {
  static const OpInfo UNKNOWN_OP = {"", ROLE_UNKNOWN};
  static const Dialect UNKNOWN_DIALECT = {""};
  const Dialect *dialect = findDialect(name, strcspn(name, "."));
  if (!dialect)
    return (OpKind){&UNKNOWN_OP, &UNKNOWN_DIALECT};
  for (size_t i = 0; i < dialect->opCount; ++i)
    if (strcmp(dialect->ops[i].name, name) == 0)
      return (OpKind){&dialect->ops[i], dialect};
  const OpInfo *info = dialect->classify ? dialect->classify(name) : NULL;
  return (OpKind){info ? info : &UNKNOWN_OP, dialect};
}

const OpInfo *findRole(const Dialect *dialect, Role role, Operator op) {
  for (size_t i = 0; i < dialect->opCount; ++i)
    if (dialect->ops[i].role == role && dialect->ops[i].op == op)
      return &dialect->ops[i];
  return NULL;
}

char portLetter(const OpInfo *info, bool isResult, int index) {
  const char *side = isResult ? strchr(info->ports, ':') + 1 : info->ports;
  int length = (int)strcspn(side, ":");
  return length ? side[minInt(index, length - 1)] : (char)'.';
}

DTypeSet typesOfLetter(const OpInfo *info, char letter) {
  switch (letter) {
  case 'T':
  case 'A': return info->types;
  case 'P': return REAL_DTYPES;
  case 'I': return INDEX_DTYPES;
  case 'B': return TRUTH_DTYPES;
  default: return 0;
  }
}
