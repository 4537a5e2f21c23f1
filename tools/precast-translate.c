// precast-translate: Arm's .tosa files to and from MLIR. This file is the command line; the work is
// in lib/Translate, whose failures arrive as the context's diagnostics.
#include "Translate/ModuleFile.h"
#include "Translate/Tosa/Export.h"
#include "common/LoadModel.h"
#include "common/ToolContext.h"
#include "precast/Precast.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char HELP[] =
    "Usage: precast-translate --import-tosa [--emit-bytecode] [MODEL.tosa] [-o OUTPUT]\n"
    "       precast-translate --export-tosa [MODEL] [-o OUTPUT.tosa]\n"
    "\n"
    "Translates between MLIR's tosa dialect and Arm's .tosa files, version 1.0.\n"
    "\n"
    "  --import-tosa     read a .tosa file and write MLIR\n"
    "  --export-tosa     read MLIR text or bytecode and write a .tosa file\n"
    "  --emit-bytecode   write MLIR as bytecode, which is smaller and faster than text\n"
    "  -o FILE           the output, which is replaced only on success; MLIR is written\n"
    "                    as bytecode if the name ends in .mlirbc\n"
    "  --help            print this text\n"
    "  --version         print the version\n"
    "\n"
    "The input and the output default to '-', the standard stream.\n";

typedef struct Options {
  bool import, export, bytecode, help, version;
  const char *input, *output;
  int inputCount;
} Options;

static const struct option NAMES[] = {
    {.name = "import-tosa", .has_arg = no_argument, .val = 'i'},
    {.name = "export-tosa", .has_arg = no_argument, .val = 'e'},
    {.name = "emit-bytecode", .has_arg = no_argument, .val = 'b'},
    {.name = "o", .has_arg = required_argument, .val = 'o'},
    {.name = "help", .has_arg = no_argument, .val = 'h'},
    {.name = "version", .has_arg = no_argument, .val = 'v'},
    {0},
};

// On failure, getopt has printed why.
static bool parseOptions(int argc, char **argv, Options *options) {
  while (true) {
    // As in MLIR's tools, one dash is as good as two.
    int key = getopt_long_only(argc, argv, "", NAMES, NULL);
    if (key == -1)
      break;
    switch (key) {
    case 'i': options->import = true; break;
    case 'e': options->export = true; break;
    case 'b': options->bytecode = true; break;
    case 'o': options->output = optarg; break;
    case 'h': options->help = true; break;
    case 'v': options->version = true; break;
    default: return false;
    }
  }
  options->inputCount = argc - optind;
  if (options->inputCount > 0)
    options->input = argv[optind];
  return true;
}

// Null if the options make sense together.
static const char *findMisuse(const Options *options) {
  if (options->import == options->export)
    return "give one of --import-tosa and --export-tosa";
  if (options->export && options->bytecode)
    return "--emit-bytecode goes with --import-tosa";
  if (options->inputCount > 1)
    return "give one input, and the output after -o";
  return NULL;
}

static bool importFile(MlirContext context, const Options *options) {
  MlirModule module = loadTosaFile(context, options->input);
  if (!module.ptr)
    return false;
  bool written = writeModule(module, options->output, options->bytecode);
  mlirModuleDestroy(module);
  return written;
}

static bool exportFile(MlirContext context, const Options *options) {
  MlirModule module = loadModel(context, options->input);
  if (!module.ptr)
    return false;
  bool written = exportTosa(module, options->output);
  mlirModuleDestroy(module);
  return written;
}

static bool translate(const Options *options) {
  MlirContext context = createToolContext();
  bool success;
  if (options->import)
    success = importFile(context, options);
  else
    success = exportFile(context, options);
  mlirContextDestroy(context);
  return success;
}

int main(int argc, char **argv) {
  Options options = {.input = "-", .output = "-"};
  if (!parseOptions(argc, argv, &options))
    return EXIT_FAILURE;
  if (options.help) {
    fputs(HELP, stdout);
    return EXIT_SUCCESS;
  }
  if (options.version) {
    puts("Precast " PRECAST_VERSION);
    return EXIT_SUCCESS;
  }
  const char *misuse = findMisuse(&options);
  if (misuse) {
    fprintf(stderr, "error: %s; see precast-translate --help\n", misuse);
    return EXIT_FAILURE;
  }
  bool success = translate(&options);
  return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
