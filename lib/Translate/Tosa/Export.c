// Builds a TosaGraph from the module, with one operator for each op, and writes it. Nothing is
// written unless the whole graph can be built.
//
//   func.func @main(%x: ... loc("x")) -> ... {      block "main", inputs x, outputs output_0
//     %c = tosa.const                                 abs = ABS(x)
//     %t = tosa.abs %x                                const = CONST()
//     %y = tosa.add %t, %c                            output_0 = ADD(abs, const)
//     return %y
//   }
//
// This file picks the function and reports failures. ExportBlock.c makes a block's inputs, outputs
// and variables, and ExportOp.c its operators.
#include "Translate/Tosa/Export.h"

#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Support/File.h"
#include "Translate/Tosa/Exporter.h"

// Also checks that all else in the module is a function.
static bool collectVariables(Exporter *ex, MlirModule module) {
  FOR_EACH_OP_IN (op, mlirModuleGetBody(module)) {
    ex->current = op;
    if (opIs(op, "func.func"))
      continue;
    if (opcodeOf(op) != OPCODE_VARIABLE)
      return FAIL(&ex->error, "a .tosa file cannot hold this op outside a function");
    if (!VECTOR_PUSH(&ex->variables, op))
      return outOfMemory(&ex->error);
  }
  return true;
}

// Among the functions that have a body: @main, or else the only public one.
static bool chooseFunction(Exporter *ex, MlirModule module, MlirOperation *entry) {
  ex->current = mlirModuleGetOperation(module);
  int publicCount = 0;
  FOR_EACH_OP_IN (op, mlirModuleGetBody(module)) {
    if (!opIs(op, "func.func") || !entryBlock(op, 0).ptr)
      continue;
    if (strcmp(stringOr(op, "sym_name", ""), TOSA_ENTRY) == 0) {
      *entry = op;
      return true;
    }
    if (strcmp(stringOr(op, "sym_visibility", "public"), "public") == 0) {
      *entry = op;
      ++publicCount;
    }
  }
  if (publicCount != 1)
    return FAIL(&ex->error,
                "a .tosa file holds one function, but there are %d public ones and none is "
                "@" TOSA_ENTRY,
                publicCount);
  return true;
}

static bool buildGraph(Exporter *ex, MlirModule module) {
  if (!collectVariables(ex, module))
    return false;
  MlirOperation entry = NO_OP;
  if (!chooseFunction(ex, module, &entry))
    return false;
  ValueList noCaptures = {0};
  return exportBlock(ex, entryBlock(entry, 0), spanOf(TOSA_ENTRY), &noCaptures) != NULL;
}

static bool writeGraph(const TosaGraph *graph, const char *path, Error *error) {
  OutputFile file;
  if (!outputOpen(&file, path, error))
    return false;
  if (!tosaWrite(file.stream, graph, error)) {
    outputDiscard(&file);
    return false;
  }
  return outputCommit(&file, error);
}

static bool buildAndWrite(Exporter *ex, MlirModule module, const char *path) {
  if (!buildGraph(ex, module)) {
    emitError(mlirOperationGetLocation(ex->current), "cannot export '%s': %s", opName(ex->current),
              ex->error.message);
    return false;
  }
  if (!writeGraph(&ex->graph, path, &ex->error)) {
    emitError(mlirLocationUnknownGet(mlirModuleGetContext(module)), "%s", ex->error.message);
    return false;
  }
  return true;
}

bool exportTosa(MlirModule module, const char *path) {
  Exporter exporter = {0};
  bool written = buildAndWrite(&exporter, module, path);
  tosaGraphFree(&exporter.graph);
  VECTOR_FREE(&exporter.variables);
  return written;
}
