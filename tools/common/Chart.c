// The drawing has a fixed size, which the browser scales, and y grows downward. The plot lies
// between LEFT, RIGHT, TOP and BOTTOM, with a row for crosses above it. Each position has an equal
// share of its width. Colours come from the page's style sheet.
#include "common/Chart.h"

#include "common/Html.h"

#include "Support/Checked.h"

#include <math.h>

// In the units of the drawing.
enum { WIDTH = 960, HEIGHT = 310 };
enum { LEFT = 68, RIGHT = 950, TOP = 28, BOTTOM = 266 };
enum { CROSS_TOP = 6, CROSS_SIZE = 8 };
enum {
  VALUE_TITLE_X = 12,
  VALUE_TICK_X = LEFT - 6,
  VALUE_TICK_DROP = 4, // centres the text on its line
  POSITION_TICK_Y = BOTTOM + 18,
  POSITION_TITLE_Y = HEIGHT - 6,
  LIMIT_LABEL_X = LEFT + 4,
  LIMIT_LABEL_RISE = 5,
};
static const double MARK_RADIUS = 4.0;
static const double CROWDED_MARK_RADIUS = 2.2;

enum { MOST_TICKS = 8, MOST_UNCROWDED_MARKS = 200 };

Chart chartCreate(FILE *page, size_t positions, double low, double high) {
  return (Chart){
      .page = page,
      .positions = positions,
      .positionTitle = "value, in the order computed",
      .lowPower = (int)floor(log10(low)),
      .highPower = (int)ceil(log10(high)),
  };
}

void chartInclude(Chart *chart, double value) {
  if (value > 0 && isfinite(value) && log10(value) > chart->highPower)
    chart->highPower = (int)ceil(log10(value));
}

static double xOf(const Chart *chart, double position) {
  return LEFT + (RIGHT - LEFT) * position / fmax(1, (double)chart->positions);
}

static double centerOf(const Chart *chart, size_t position) {
  return xOf(chart, (double)position + 0.5);
}

static double yOfPower(const Chart *chart, double power) {
  double share = (power - chart->lowPower) / (chart->highPower - chart->lowPower);
  return BOTTOM - (BOTTOM - TOP) * fmin(1, fmax(0, share));
}

static double yOf(const Chart *chart, double value) {
  return yOfPower(chart, value > 0 ? log10(value) : chart->lowPower);
}

static void drawValueAxis(const Chart *chart) {
  int step = (int)divideUp(chart->highPower - chart->lowPower, MOST_TICKS);
  for (int power = chart->lowPower; power <= chart->highPower; power += step) {
    double y = yOfPower(chart, power);
    fprintf(chart->page, "<path class=grid d='M%d %.1fH%d'/>", LEFT, y, RIGHT);
    fprintf(chart->page, "<text x=%d y=%.1f text-anchor=end>%s1e%d</text>\n", VALUE_TICK_X,
            y + VALUE_TICK_DROP, power == chart->lowPower ? "&le;" : "", power);
  }
}

// The least of 1, 2, 5, 10, 20 and so on that gives few enough ticks.
static size_t positionStep(size_t positions) {
  static const size_t FACTORS[] = {1, 2, 5};
  for (size_t decade = 1;; decade *= 10)
    for (size_t i = 0; i < COUNT_OF(FACTORS); ++i)
      if (FACTORS[i] * decade * MOST_TICKS >= positions)
        return FACTORS[i] * decade;
}

static void drawPositionAxis(const Chart *chart) {
  size_t step = positionStep(chart->positions);
  for (size_t position = 0; position < chart->positions; position += step)
    fprintf(chart->page, "<text x=%.1f y=%d text-anchor=middle>%zu</text>\n",
            centerOf(chart, position), POSITION_TICK_Y, position);
  fprintf(chart->page, "<text x=%d y=%d text-anchor=middle>%s</text>\n", (LEFT + RIGHT) / 2,
          POSITION_TITLE_Y, chart->positionTitle);
}

void chartBegin(const Chart *chart, const char *valueTitle) {
  fprintf(chart->page, "<div class=scroll><svg viewBox='0 0 %d %d' role=img aria-label='%s'>\n",
          WIDTH, HEIGHT, valueTitle);
  fprintf(chart->page,
          "<text transform='translate(%d %d) rotate(-90)' text-anchor=middle>%s</text>\n",
          VALUE_TITLE_X, (TOP + BOTTOM) / 2, valueTitle);
  drawValueAxis(chart);
  drawPositionAxis(chart);
}

static void drawDot(const Chart *chart, double x, double y, const char *cssClass) {
  double radius = chart->positions > MOST_UNCROWDED_MARKS ? CROWDED_MARK_RADIUS : MARK_RADIUS;
  fprintf(chart->page, "<circle class='%s' cx=%.1f cy=%.1f r=%.1f />", cssClass, x, y, radius);
}

// A stroke down from the top left corner, and one down from the top right.
static void drawCross(const Chart *chart, double x) {
  fprintf(chart->page, "<path class=cross d='M%.1f %d", x - CROSS_SIZE / 2.0, CROSS_TOP);
  fprintf(chart->page, "l%d %d", CROSS_SIZE, CROSS_SIZE);
  fprintf(chart->page, "m0-%dl-%d %d'/>", CROSS_SIZE, CROSS_SIZE, CROSS_SIZE);
}

void chartMark(const Chart *chart, size_t position, double value, const char *cssClass,
               const char *tooltip) {
  fprintf(chart->page, "<a href='#v%zu'><title>", position);
  printEscaped(chart->page, tooltip);
  fputs("</title>", chart->page);
  if (isfinite(value))
    drawDot(chart, centerOf(chart, position), yOf(chart, value), cssClass);
  else
    drawCross(chart, centerOf(chart, position));
  fputs("</a>\n", chart->page);
}

void chartPoint(const Chart *chart, double position, double value, const char *cssClass,
                const char *tooltip) {
  fputs("<g><title>", chart->page);
  printEscaped(chart->page, tooltip);
  fputs("</title>", chart->page);
  if (isfinite(value))
    drawDot(chart, xOf(chart, position + 0.5), yOf(chart, value), cssClass);
  else
    drawCross(chart, xOf(chart, position + 0.5));
  fputs("</g>\n", chart->page);
}

static bool isOnAxis(const Chart *chart, double value) {
  return value > 0 && log10(value) >= chart->lowPower && log10(value) <= chart->highPower;
}

void chartLimit(const Chart *chart, size_t begin, size_t end, double value) {
  if (isOnAxis(chart, value))
    fprintf(chart->page, "<path class=limit d='M%.1f %.1fH%.1f'/>\n", xOf(chart, (double)begin),
            yOf(chart, value), xOf(chart, (double)end));
}

void chartLabelLimit(const Chart *chart, double value, const char *label) {
  if (isOnAxis(chart, value))
    fprintf(chart->page, "<text class=label x=%d y=%.1f>%s</text>\n", LIMIT_LABEL_X,
            yOf(chart, value) - LIMIT_LABEL_RISE, label);
}

void chartEnd(const Chart *chart) { fputs("</svg></div>\n", chart->page); }
