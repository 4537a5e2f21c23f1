// precast-translate: Arm's .tosa files to and from MLIR.
#include "Translate/Export.h"
#include "Translate/LoadModel.h"
#include "Translate/ModuleFile.h"
#include "precast/Precast.h"

#include <getopt.h>
#include <stdio.h>

static const char HELP[] =
    "Usage: precast-translate --import-tosa [--emit-bytecode] [MODEL.tosa] [-o OUTPUT]\n"
    "       precast-translate --export-tosa [MODEL] [-o OUTPUT.tosa]\n"
    "\n"
    "Translates between MLIR's tosa dialect and Arm's .tosa files, version 1.0.\n"
    "\n"
    "  --import-tosa     read a .tosa file and write MLIR\n"
    "  --export-tosa     read MLIR text or bytecode and write a .tosa file\n"
    "  --emit-bytecode   write MLIR as bytecode, which is smaller and faster than text\n"
    "  -o FILE           the output, which is replaced only on success\n"
    "  --help            print this text\n"
    "  --version         print the version\n"
    "\n"
    "The input and the output default to '-', the standard stream.\n";

typedef struct Options {
  bool import, export, bytecode, help, version;
  const char *input, *output;
} Options;

static bool parseOptions(int argc, char **argv, Options *options) {
  static const struct option NAMES[] = {{"import-tosa", no_argument, NULL, 'i'},
                                        {"export-tosa", no_argument, NULL, 'e'},
                                        {"emit-bytecode", no_argument, NULL, 'b'},
                                        {"o", required_argument, NULL, 'o'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, 'v'},
                                        {0}};
  // As in MLIR's tools, one dash is as good as two.
  for (int key; (key = getopt_long_only(argc, argv, "", NAMES, NULL)) != -1;) {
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
  if (optind < argc)
    options->input = argv[optind++];
  return true;
}

static const char *findMisuse(const Options *options, bool moreInputs) {
  if (options->import == options->export)
    return "give one of --import-tosa and --export-tosa";
  if (options->export && options->bytecode)
    return "--emit-bytecode goes with --import-tosa";
  return moreInputs ? "give one input, and the output after -o" : NULL;
}

static bool translate(const Options *options) {
  MlirContext context = createToolContext(precastRegisterDialects);
  MlirModule module = (options->import ? loadTosaFile : loadModel)(context, options->input);
  bool ok = module.ptr && (options->import ? writeModule(module, options->output, options->bytecode)
                                           : exportTosa(module, options->output));
  if (module.ptr)
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return ok;
}

int main(int argc, char **argv) {
  Options options = {.input = "-", .output = "-"};
  if (!parseOptions(argc, argv, &options))
    return 1;
  if (options.help || options.version) {
    fputs(options.help ? HELP : "Precast " PRECAST_VERSION "\n", stdout);
    return 0;
  }
  const char *misuse = findMisuse(&options, optind < argc);
  if (misuse)
    fprintf(stderr, "error: %s; see precast-translate --help\n", misuse);
  return misuse || !translate(&options);
}
