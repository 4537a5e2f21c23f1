// Finds an op's row: first its dialect, by the part of its name before the dot, among the built-in
// dialects and those that hosts have added; then the row, in that dialect's table.
#include "Dialects/Dialect.h"

#include "Dialects/Known.h"
#include "Support/Checked.h"

#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/Tensor.h>
#include <mlir-c/Dialect/Tosa.h>
#include <stdatomic.h>
#include <string.h>

static const Dialect *const BUILT_IN[] = {
    &TOSA_DIALECT,   &RELAY_DIALECT,     &ARITH_DIALECT, &MATH_DIALECT,
    &TENSOR_DIALECT, &LINALG_DIALECT,    &SCF_DIALECT,   &CF_DIALECT,
    &FUNC_DIALECT,   &BUILTIN_DIALECT,   &TF_DIALECT,    &TFL_DIALECT,
    &ONNX_DIALECT,   &STABLEHLO_DIALECT, &CHLO_DIALECT,  &ML_PROGRAM_DIALECT};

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
    // Another thread may have added the same name since the search above.
    if (isNamed(present, dialect->name, length))
      return false;
  }
  return false;
}

static const OpInfo *findRow(const Dialect *dialect, const char *name) {
  for (size_t i = 0; i < dialect->opCount; ++i)
    if (strcmp(dialect->ops[i].name, name) == 0)
      return &dialect->ops[i];
  return dialect->classify ? dialect->classify(name) : NULL;
}

static const OpInfo UNKNOWN_OP = {.name = "", .role = ROLE_UNKNOWN};

const OpInfo *unknownRow(void) { return &UNKNOWN_OP; }

OpKind findOpKind(const char *name) {
  static const Dialect UNKNOWN_DIALECT = {.name = ""};
  const Dialect *dialect = findDialect(name, strcspn(name, "."));
  if (!dialect)
    return (OpKind){.info = &UNKNOWN_OP, .dialect = &UNKNOWN_DIALECT};
  const OpInfo *info = findRow(dialect, name);
  return (OpKind){.info = info ? info : &UNKNOWN_OP,
                  .dialect = dialect->partOf ? dialect->partOf : dialect};
}

const OpInfo *rowByName(MlirOperation op) {
  return op.ptr ? findOpKind(opName(op)).info : &UNKNOWN_OP;
}

const OpInfo *findRole(const Dialect *dialect, Role role, Operator op) {
  for (size_t i = 0; i < dialect->opCount; ++i)
    if (dialect->ops[i].role == role && dialect->ops[i].op == op)
      return &dialect->ops[i];
  return NULL;
}

const Dialect *fallbackDialect(void) { return &ARITH_DIALECT; }

void addEmittedDialects(MlirDialectRegistry registry) {
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__arith__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__tensor__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__tosa__(), registry);
}
