// Text and numbers for an HTML page.
#ifndef PRECAST_RUN_HTML_H
#define PRECAST_RUN_HTML_H

#include <stdint.h>
#include <stdio.h>

// Safe in an element and in a quoted attribute.
void printEscaped(FILE *page, const char *text);
// "1,234,567"
void printGrouped(FILE *page, int64_t count);

#endif
