#include "Html.h"

#include <string.h>

void printEscaped(FILE *page, const char *text) {
  for (; *text; ++text) {
    if (strchr("<>&\"'", *text))
      fprintf(page, "&#%d;", *text);
    else
      fputc(*text, page);
  }
}

void printGrouped(FILE *page, int64_t count) {
  enum { GROUP = 1000 };
  int lastGroup = (int)(count % GROUP);
  if (count < GROUP) {
    fprintf(page, "%d", lastGroup);
    return;
  }
  printGrouped(page, count / GROUP);
  fprintf(page, ",%03d", lastGroup);
}
