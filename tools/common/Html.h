// Text and numbers for an HTML page.
#ifndef PRECAST_COMMON_HTML_H
#define PRECAST_COMMON_HTML_H

#include <stdint.h>
#include <stdio.h>

// All that comes before the title, with the style sheet. A type's name is a class with a colour.
extern const char PAGE_HEAD[];

// Safe in an element and in a quoted attribute.
void printEscaped(FILE *page, const char *text);
// "1,234,567"
void printGrouped(FILE *page, int64_t count);

#endif
