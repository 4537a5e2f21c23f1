// Text and charts for a page that needs no script and no other file.
#ifndef PRECAST_RUNNER_HTML_H
#define PRECAST_RUNNER_HTML_H

#include <stdbool.h>
#include <stdio.h>

// Safe in an element and in a quoted attribute.
void printEscaped(FILE *page, const char *text);

// Values by position, on a logarithmic axis.
typedef struct Chart {
  FILE *page;
  size_t positions;
  int lowPower, highPower;
} Chart;

// An axis from `low` to `high`, which `chartInclude` may raise before `chartBegin`.
Chart chartCreate(FILE *page, size_t positions, double low, double high);
void chartInclude(Chart *chart, double value);
void chartBegin(const Chart *chart, const char *valueTitle);
// Values past the axis lie on its ends, and an infinite one is a cross above it. The mark links to
// the element with the id "v<position>".
void chartMark(const Chart *chart, size_t position, double value, const char *style,
               const char *tooltip);
// A level line over the positions in [begin, end), if it lies on the axis.
void chartLimit(const Chart *chart, size_t begin, size_t end, double value);
void chartLabelLimit(const Chart *chart, double value, const char *label);
void chartEnd(const Chart *chart);

#endif
