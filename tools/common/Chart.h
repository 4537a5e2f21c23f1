// A scatter chart in SVG, of values by position on a logarithmic axis. It needs no script.
//
// Create it, include each value that must be in view, begin, draw marks and limits, and end.
#ifndef PRECAST_COMMON_CHART_H
#define PRECAST_COMMON_CHART_H

#include <stdio.h>

typedef struct Chart {
  FILE *page;
  size_t positions;
  const char *positionTitle;
  int lowPower, highPower; // of ten, at the ends of the value axis
} Chart;

Chart chartCreate(FILE *page, size_t positions, double low, double high);
// Raises the top of the axis, if a finite value needs it.
void chartInclude(Chart *chart, double value);
void chartBegin(const Chart *chart, const char *valueTitle);
// Values past the axis lie on its ends, and an infinite one is a cross above it. The mark links to
// the element with the id "v<position>".
void chartMark(const Chart *chart, size_t position, double value, const char *cssClass,
               const char *tooltip);
// The same without a link, anywhere along the axis of positions.
void chartPoint(const Chart *chart, double position, double value, const char *cssClass,
                const char *tooltip);
// A level line over the positions in [begin, end), if it lies on the axis.
void chartLimit(const Chart *chart, size_t begin, size_t end, double value);
void chartLabelLimit(const Chart *chart, double value, const char *label);
void chartEnd(const Chart *chart);

#endif
