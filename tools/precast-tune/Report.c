// The page has the result, a chart of the variants that were measured, a chart of each layer's harm
// in the colour of its encoding, and a table to whose rows that chart's marks link.
#include "Report.h"

#include "common/Chart.h"
#include "common/Html.h"
#include "common/Journal.h"

typedef struct Unit {
  double bytes;
  const char *name;
} Unit;

static Unit unitFor(int64_t bytes) {
  return bytes >= 10000000 ? (Unit){.bytes = 1e6, .name = "MB"}
                           : (Unit){.bytes = 1e3, .name = "kB"};
}

static void appendSize(Text *text, int64_t bytes) {
  textFormat(text, "%.1f %s", (double)bytes / unitFor(bytes).bytes, unitFor(bytes).name);
}

void describeTrial(const Tuning *tuning, const Trial *trial, Text *text) {
  appendSize(text, trial->bytes);
  textFormat(text, ", with a relative error of %.3g", trial->score.error);
  if (tuning->hasLogits)
    textFormat(text, ", a KL divergence of %.3g and the same top class in %.1f%% of rows",
               trial->score.divergence, 100 * trial->score.sameTop);
}

static DType storedTypeOf(const PlannedLayer *layer) {
  if (layer->weight.dtype)
    return layer->weight.dtype;
  return layer->type ? layer->type : DTYPE_F32;
}

static void appendCounts(Text *text, const char *title, const size_t counts[DTYPE_COUNT]) {
  const char *separator = ": ";
  textFormat(text, "%s", title);
  for (DType dtype = FIRST_DTYPE; dtype < DTYPE_COUNT; ++dtype) {
    if (counts[dtype])
      textFormat(text, "%s%zu in %s", separator, counts[dtype], dtypeName(dtype));
    separator = counts[dtype] ? ", " : separator;
  }
  textFormat(text, "%s\n", *separator == ':' ? ": none" : "");
}

// Each line ends with a newline.
static void describeTuning(const Tuning *tuning, Text *text) {
  appendSize(text, tuning->originalBytes);
  textFormat(text, " to ");
  describeTrial(tuning, &tuning->chosen, text);
  if (tuning->isScoredOnAll)
    textFormat(text, ", on all samples\n");
  else if (tuning->checkedSamples)
    textFormat(text, ", on %zu sample%s kept aside\n", tuning->checkedSamples,
               tuning->checkedSamples == 1 ? "" : "s");
  else
    textFormat(text, ", on the sample that it was tuned to\n");
  size_t types[DTYPE_COUNT] = {0};
  size_t weights[DTYPE_COUNT] = {0};
  for (size_t i = 0; i < tuning->plan.layers.count; ++i) {
    const PlannedLayer *layer = &tuning->plan.layers.items[i];
    ++types[layer->type ? layer->type : DTYPE_F32];
    weights[storedTypeOf(layer)] += tuning->facts[i].values > 0;
  }
  appendCounts(text, "layers", types);
  appendCounts(text, "weights", weights);
}

void printTuning(FILE *stream, const Tuning *tuning) {
  Text summary = {0};
  describeTuning(tuning, &summary);
  fputs(textString(&summary), stream);
  textFree(&summary);
}

static void journalLayer(const PlannedLayer *layer, const LayerFacts *facts) {
  DType computed = layer->type ? layer->type : DTYPE_F32;
  DType stored = facts->values ? storedTypeOf(layer) : computed;
  Text message = {0};
  textFormat(&message, "computes in %s", dtypeName(computed));
  if (facts->values)
    textFormat(&message, ", with its weight in %s", dtypeName(stored));
  JournalEntry entry = entryBegin("decision");
  entryAddString(&entry, "step", "precast-tune");
  entryAddString(&entry, "place", plannedName(layer));
  entryAddFlag(&entry, "changed", computed != DTYPE_F32 || stored != DTYPE_F32);
  entryAddString(&entry, "dtype", dtypeName(stored));
  entryAddString(&entry, "message", textString(&message));
  entryEnd(&entry);
  textFree(&message);
}

void journalTuning(MlirModule original, const Tuning *tuning) {
  journalBytes(mlirModuleGetOperation(original));
  journalBytes(mlirModuleGetOperation(tuning->module));
  for (size_t i = 0; i < tuning->plan.layers.count; ++i)
    journalLayer(&tuning->plan.layers.items[i], &tuning->facts[i]);
  const Score *score = &tuning->chosen.score;
  JournalEntry entry = entryBegin("score");
  entryAddNumber(&entry, "relative_error", score->error);
  if (tuning->hasLogits)
    entryAddNumber(&entry, "kl", score->divergence);
  entryEnd(&entry);
}

static double chartedError(const Tuning *tuning, const Trial *trial) {
  return tuning->hasLogits ? trial->score.divergence : trial->score.error;
}

// Brings the value into view, unless it is next to nothing.
static void lowerAxis(Chart *chart, double value) {
  if (value > 0 && isfinite(value) && log10(value) < chart->lowPower)
    chart->lowPower = (int)fmax(floor(log10(value)), -12);
  chartInclude(chart, value);
}

static void printTrials(FILE *page, const TuneCommand *command, const Tuning *tuning) {
  int64_t largest = 0;
  FOR_EACH (const Trial, trial, &tuning->trials)
    largest = trial->bytes > largest ? trial->bytes : largest;
  Unit unit = unitFor(largest);
  Chart chart = chartCreate(page, (size_t)(1.1 * (double)largest / unit.bytes) + 1, 0.01, 0.1);
  chart.positionTitle = unit.bytes == 1e6 ? "size in MB" : "size in kB";
  FOR_EACH (const Trial, trial, &tuning->trials)
    lowerAxis(&chart, chartedError(tuning, trial));
  fputs("<h2>Size against error</h2>\n<p>Each mark is a variant that was measured. <span "
        "class='key f16'>The chosen one</span> has its own colour.\n",
        page);
  chartBegin(&chart, tuning->hasLogits ? "KL divergence" : "relative error");
  if (command->request.kind != BUDGET_BYTES) {
    chartLimit(&chart, 0, chart.positions, command->request.budget);
    chartLabelLimit(&chart, command->request.budget, "the budget");
  }
  FOR_EACH (const Trial, trial, &tuning->trials) {
    Text tooltip = {0};
    describeTrial(tuning, trial, &tooltip);
    chartPoint(&chart, (double)trial->bytes / unit.bytes, chartedError(tuning, trial),
               trial->bytes == tuning->chosen.bytes ? "f16" : "f32", textString(&tooltip));
    textFree(&tooltip);
  }
  chartEnd(&chart);
}

static void printHarms(FILE *page, const Tuning *tuning) {
  const Plan *plan = &tuning->plan;
  Chart chart = chartCreate(page, plan->layers.count, 1e-4, 1e-3);
  chart.positionTitle = "layer, in the model's order";
  for (size_t i = 0; i < plan->layers.count; ++i)
    lowerAxis(&chart, tuning->facts[i].harm);
  fputs("<h2>Layers</h2>\n<p>What each weight would cost at 4 bits, and how it is stored:", page);
  static const char *const TYPES[] = {"i4", "i8", "f16", "bf16", "f32"};
  for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; ++i)
    fprintf(page, " <span class='key %s'>&#9679; %s</span>", TYPES[i], TYPES[i]);
  chartBegin(&chart, tuning->hasLogits ? "KL divergence" : "relative squared error");
  for (size_t i = 0; i < plan->layers.count; ++i)
    if (tuning->facts[i].harm > 0)
      chartMark(&chart, i, tuning->facts[i].harm, dtypeName(storedTypeOf(&plan->layers.items[i])),
                plannedName(&plan->layers.items[i]));
  chartEnd(&chart);
}

static void printLayers(FILE *page, const Tuning *tuning) {
  fputs("<div class=scroll><table class=values>\n<tr><th>#<th class=text>layer<th>computes "
        "in<th>weight<th>values<th>harm at 4 bits\n",
        page);
  for (size_t i = 0; i < tuning->plan.layers.count; ++i) {
    const PlannedLayer *layer = &tuning->plan.layers.items[i];
    const LayerFacts *facts = &tuning->facts[i];
    fprintf(page, "<tr id=v%zu><td>%zu<td class='text place'>", i, i);
    printEscaped(page, plannedName(layer));
    fprintf(page, "<td>%s<td>%s<td>", dtypeName(layer->type ? layer->type : DTYPE_F32),
            facts->values ? dtypeName(storedTypeOf(layer)) : "");
    if (facts->values)
      printGrouped(page, facts->values);
    fputs("<td>", page);
    if (facts->harm > 0)
      fprintf(page, "%.2g", facts->harm);
    fputc('\n', page);
  }
  fputs("</table></div>\n", page);
}

void printTuningPage(FILE *page, const TuneCommand *command, const Tuning *tuning) {
  fprintf(page, "%s<title>Precast: ", PAGE_HEAD);
  printEscaped(page, command->modelPath);
  fputs("</title>\n<h1>", page);
  printEscaped(page, command->modelPath);
  fprintf(page, "</h1>\n<div class='verdict%s'>%s", tuning->meetsBudget ? "" : " failed",
          tuning->meetsBudget ? "" : "The budget cannot be met. The nearest result is ");
  Text summary = {0};
  describeTuning(tuning, &summary);
  printEscaped(page, textString(&summary));
  textFree(&summary);
  fputs("</div>\n", page);
  printTrials(page, command, tuning);
  printHarms(page, tuning);
  printLayers(page, tuning);
}
