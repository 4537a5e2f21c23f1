#include "Runner/Html.h"

#include <math.h>

// In the units of the drawing.
enum { WIDTH = 960, HEIGHT = 310, LEFT = 68, RIGHT = 950, CROSSES = 10, TOP = 28, BOTTOM = 266 };
enum { MOST_TICKS = 8 };

void printEscaped(FILE *page, const char *text) {
  for (; *text; ++text) {
    if (*text == '<' || *text == '>' || *text == '&' || *text == '"' || *text == '\'')
      fprintf(page, "&#%d;", *text);
    else
      fputc(*text, page);
  }
}

Chart chartCreate(FILE *page, size_t positions, double low, double high) {
  return (Chart){page, positions, (int)floor(log10(low)), (int)ceil(log10(high))};
}

void chartInclude(Chart *chart, double value) {
  if (value > 0 && isfinite(value) && log10(value) > chart->highPower)
    chart->highPower = (int)ceil(log10(value));
}

static double xOf(const Chart *chart, double position) {
  return LEFT + (RIGHT - LEFT) * position / fmax(1, (double)chart->positions);
}

static double yOfPower(const Chart *chart, double power) {
  double share = (power - chart->lowPower) / (chart->highPower - chart->lowPower);
  return BOTTOM - (BOTTOM - TOP) * fmin(1, fmax(0, share));
}

static void drawValueAxis(const Chart *chart) {
  int step = (chart->highPower - chart->lowPower + MOST_TICKS - 1) / MOST_TICKS;
  for (int power = chart->lowPower; power <= chart->highPower; power += step) {
    double y = yOfPower(chart, power);
    fprintf(chart->page,
            "<path class=grid d='M%d %.1fH%d'/>"
            "<text x=%d y=%.1f text-anchor=end>%s1e%d</text>\n",
            LEFT, y, RIGHT, LEFT - 6, y + 4, power == chart->lowPower ? "&le;" : "", power);
  }
}

static void drawPositionAxis(const Chart *chart) {
  size_t step = 1;
  // 1, 2, 5, 10, 20 and so on.
  for (int turn = 0; step * MOST_TICKS < chart->positions; ++turn)
    step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
  for (size_t position = 0; position < chart->positions; position += step)
    fprintf(chart->page, "<text x=%.1f y=%d text-anchor=middle>%zu</text>\n",
            xOf(chart, (double)position + 0.5), BOTTOM + 18, position);
  fprintf(chart->page, "<text x=%d y=%d text-anchor=middle>value, in the order computed</text>\n",
          (LEFT + RIGHT) / 2, HEIGHT - 6);
}

void chartBegin(const Chart *chart, const char *valueTitle) {
  fprintf(chart->page,
          "<div class=scroll><svg viewBox='0 0 %d %d' role=img aria-label='%s'>\n"
          "<text transform='translate(12 %d) rotate(-90)' text-anchor=middle>%s</text>\n",
          WIDTH, HEIGHT, valueTitle, (TOP + BOTTOM) / 2, valueTitle);
  drawValueAxis(chart);
  drawPositionAxis(chart);
}

void chartMark(const Chart *chart, size_t position, double value, const char *style,
               const char *tooltip) {
  double x = xOf(chart, (double)position + 0.5);
  fprintf(chart->page, "<a href='#v%zu'><title>", position);
  printEscaped(chart->page, tooltip);
  if (isfinite(value))
    fprintf(chart->page, "</title><circle class='%s' cx=%.1f cy=%.1f r=%.1f /></a>\n", style, x,
            yOfPower(chart, value > 0 ? log10(value) : chart->lowPower),
            chart->positions > 200 ? 2.2 : 4.0);
  else
    fprintf(chart->page, "</title><path class=cross d='M%.1f %dl8 8m0-8l-8 8'/></a>\n", x - 4,
            CROSSES - 4);
}

static bool isOnAxis(const Chart *chart, double value) {
  return value > 0 && log10(value) >= chart->lowPower && log10(value) <= chart->highPower;
}

void chartLimit(const Chart *chart, size_t begin, size_t end, double value) {
  if (isOnAxis(chart, value))
    fprintf(chart->page, "<path class=limit d='M%.1f %.1fH%.1f'/>\n", xOf(chart, (double)begin),
            yOfPower(chart, log10(value)), xOf(chart, (double)end));
}

void chartLabelLimit(const Chart *chart, double value, const char *label) {
  if (isOnAxis(chart, value))
    fprintf(chart->page, "<text class=label x=%d y=%.1f>%s</text>\n", LEFT + 4,
            yOfPower(chart, log10(value)) - 5, label);
}

void chartEnd(const Chart *chart) { fputs("</svg></div>\n", chart->page); }
