// The main function of the wheel's one program, which holds all the tools so that they share one
// copy of MLIR. It is the tool that it was started as.
#include "Support/Checked.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The build gives each tool's `main` one of these names.
int precastOptMain(int argc, char **argv);
int precastRunMain(int argc, char **argv);
int precastTranslateMain(int argc, char **argv);
int precastTuneMain(int argc, char **argv);

static const struct {
  const char *name;
  int (*main)(int argc, char **argv);
} TOOLS[] = {
    {.name = "precast-opt", .main = precastOptMain},
    {.name = "precast-run", .main = precastRunMain},
    {.name = "precast-translate", .main = precastTranslateMain},
    {.name = "precast-tune", .main = precastTuneMain},
};

int main(int argc, char **argv) {
  for (size_t i = 0; argc > 0 && i < COUNT_OF(TOOLS); ++i)
    if (strcmp(basename(argv[0]), TOOLS[i].name) == 0)
      return TOOLS[i].main(argc, argv);
  fputs(
      "error: start this program as precast-opt, precast-run, precast-translate or precast-tune\n",
      stderr);
  return EXIT_FAILURE;
}
