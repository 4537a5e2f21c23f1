// The search, in order:
//
//   1. Choose the layers' type: the first of f16, bf16 and f32 that costs next to nothing.
//   2. Watch their inputs (LayerInputs.c), and round every weight to 4 bits by them (Feedback.c).
//   3. Measure each weight's harm (Harm.c), and put all steps to fewer bits in order (Ladder.c).
//   4. Find how far up that ladder the budget reaches: on the samples kept aside, then on the rest.
//
// A variant's warnings are kept back, but for those of the one that is chosen.
#include "Search/Tune.h"

#include "Search/Harm.h"
#include "Search/Ladder.h"
#include "Search/LayerInputs.h"
#include "Support/Checked.h"
#include "Translate/ModuleFile.h"

#include <mlir-c/Diagnostics.h>

typedef struct Search {
  const TuneRequest *request;
  Tuning *tuning;
  Judge judge;
  Variants variants;
  Ladder ladder;
  bool isQuiet;
} Search;

// Its failure hands the diagnostic on.
static MlirLogicalResult filterDiagnostic(MlirDiagnostic diagnostic, void *opaque) {
  const Search *search = opaque;
  if (search->isQuiet && mlirDiagnosticGetSeverity(diagnostic) != MlirDiagnosticError)
    return mlirLogicalResultSuccess();
  tellProgress(search->request, NULL, 0, 0);
  return mlirLogicalResultFailure();
}

// In the terms of the budget, and for a size those of the largest error.
static double errorOf(const Search *search, const Score *score) {
  return search->request->kind == BUDGET_DIVERGENCE ? score->divergence : score->error;
}

static bool tryType(Search *search, DType type, bool *suits) {
  const double shareOfBudget = 0.1;
  const double errorWithoutBudget = 0.01;
  const TuneRequest *request = search->request;
  Judge *judge = &search->judge;
  tellProgress(request, "choosing a type", 0, 0);
  variantsClose(&search->variants);
  if (!variantsOpen(&search->variants, judge, type))
    return false;
  judge->hasLogits = request->kind == BUDGET_DIVERGENCE ||
                     (request->kind == BUDGET_BYTES && search->variants.resultsAreProducts);
  *suits = type == DTYPE_F32 || request->type;
  if (*suits)
    return true;
  Variant variant;
  bool success = buildVariant(&search->variants, &variant);
  double most =
      request->kind == BUDGET_BYTES ? errorWithoutBudget : shareOfBudget * request->budget;
  // Any one sample may overflow, but a few are often enough to rule a type out.
  const SampleList *lists[] = {&judge->probing, &judge->aside, &judge->tuning};
  *suits = true;
  for (size_t i = 0; success && *suits && i < COUNT_OF(lists); ++i) {
    Score score = {0};
    success = !lists[i]->count ||
              scoreVariant(judge, variant.module, lists[i], "choosing a type", &score);
    *suits = errorOf(search, &score) <= most;
  }
  variantFree(&variant);
  return success;
}

static bool chooseType(Search *search) {
  static const DType TYPES[] = {DTYPE_F16, DTYPE_BF16, DTYPE_F32};
  bool suits = false;
  for (size_t i = 0; !suits && i < COUNT_OF(TYPES); ++i)
    if (!tryType(search, search->request->type ? search->request->type : TYPES[i], &suits))
      return false;
  return true;
}

// This also shows which weights the safety analysis allows it for.
static bool roundAllToFourBits(Variants *variants) {
  FOR_EACH (Candidate, candidate, &variants->candidates)
    candidate->bits = 4;
  Variant variant;
  bool success = buildVariant(variants, &variant);
  variantFree(&variant);
  return success;
}

static bool rankWeights(Search *search) {
  search->isQuiet = false;
  bool success = gatherCovariances(&search->variants);
  search->isQuiet = true;
  if (!success || !roundAllToFourBits(&search->variants) || !measureHarms(&search->variants))
    return false;
  return buildLadder(&search->variants, &search->ladder) || reportOutOfMemory(&search->judge);
}

// Without a score, it only gives the size.
static bool tryHeight(Search *search, size_t height, bool isScored, Trial *trial) {
  Judge *judge = &search->judge;
  const SampleList *samples = judge->aside.count ? &judge->aside : &judge->tuning;
  climbLadder(&search->variants, &search->ladder, height);
  Variant variant;
  *trial = (Trial){0};
  bool success = buildVariant(&search->variants, &variant);
  trial->bytes = success ? portableSizeOf(variant.module) : -1;
  success = trial->bytes >= 0 && (!isScored || scoreVariant(judge, variant.module, samples,
                                                            "checking the budget", &trial->score));
  if (success && isScored && search->tuning->isScoredOnAll) {
    Score seen;
    success = scoreVariant(judge, variant.module, &judge->tuning, "checking the budget", &seen);
    trial->score = errorOf(search, &seen) <= errorOf(search, &trial->score) ? trial->score : seen;
  }
  variantFree(&variant);
  if (success && isScored && !VECTOR_PUSH(&search->tuning->trials, *trial))
    return reportOutOfMemory(judge);
  return success;
}

// The lowest rung that is small enough, or else the top.
static bool findHeightForSize(Search *search, size_t *height) {
  Tuning *tuning = search->tuning;
  size_t low = 0;
  size_t high = search->ladder.count;
  while (low < high) {
    tellProgress(search->request, "fitting the size", 0, 0);
    size_t middle = low + (high - low) / 2;
    Trial trial;
    if (!tryHeight(search, middle, /*isScored=*/false, &trial))
      return false;
    if ((double)trial.bytes <= search->request->budget)
      high = middle;
    else
      low = middle + 1;
  }
  *height = high;
  if (!tryHeight(search, high, /*isScored=*/true, &tuning->chosen))
    return false;
  tuning->meetsBudget = (double)tuning->chosen.bytes <= search->request->budget;
  return true;
}

// A height, and what was measured there as a share of the budget, in a measure that grows as harm
// does.
typedef struct Mark {
  size_t height;
  double used;
} Mark;

static double usedBy(const Search *search, const Score *score) {
  double share = relativeTo(errorOf(search, score), search->request->budget);
  return search->request->kind == BUDGET_ERROR ? share * share : share;
}

// Between two marks, what is measured is taken to grow as the predicted harm does.
static size_t guessHeight(const Ladder *ladder, Mark within, Mark past) {
  const double aim = 0.96;
  double share = isfinite(past.used) ? (aim - within.used) / (past.used - within.used) : 0.1;
  double low = harmAtHeight(ladder, within.height);
  double harm = low + share * (harmAtHeight(ladder, past.height) - low);
  size_t height = within.height + 1;
  while (height + 1 < past.height && harmAtHeight(ladder, height + 1) <= harm)
    ++height;
  return height;
}

// The highest rung within the budget that a few trials find, or else the foot.
static bool findHeightForError(Search *search, size_t *height) {
  enum { ENOUGH_TRIALS = 7 };
  const double nearEnough = 0.92;
  Tuning *tuning = search->tuning;
  Mark within = {0};
  Mark past = {.height = search->ladder.count + 1};
  for (size_t next = search->ladder.count;; next = guessHeight(&search->ladder, within, past)) {
    // Where guesses keep failing, the predictions are not to be trusted.
    if (!tuning->meetsBudget && tuning->trials.count >= ENOUGH_TRIALS)
      next = past.height / 2;
    if (!tuning->meetsBudget && past.height == 1)
      next = 0;
    Trial trial;
    if (!tryHeight(search, next, /*isScored=*/true, &trial))
      return false;
    Mark mark = {.height = next, .used = usedBy(search, &trial.score)};
    bool isWithin = mark.used <= 1;
    *(isWithin ? &within : &past) = mark;
    tuning->meetsBudget |= isWithin;
    if (isWithin || next == 0)
      tuning->chosen = trial;
    bool isSettled = past.height == within.height + 1 || within.used >= nearEnough ||
                     tuning->trials.count >= ENOUGH_TRIALS;
    if (past.height == 0 || (tuning->meetsBudget && isSettled))
      break;
  }
  *height = within.height;
  return true;
}

// The samples that tuning saw nearly always do better, so they are looked at only once, at the end.
static bool findHeightForAllSamples(Search *search, size_t *height) {
  Tuning *tuning = search->tuning;
  if (!findHeightForError(search, height))
    return false;
  if (!tuning->meetsBudget || !search->judge.aside.count)
    return true;
  climbLadder(&search->variants, &search->ladder, *height);
  Variant variant;
  Score seen = {0};
  bool success = buildVariant(&search->variants, &variant) &&
                 scoreVariant(&search->judge, variant.module, &search->judge.tuning,
                              "checking the other samples", &seen);
  variantFree(&variant);
  if (!success || usedBy(search, &seen) <= 1)
    return success;
  tuning->isScoredOnAll = true;
  tuning->meetsBudget = false;
  tuning->trials.count = 0;
  return findHeightForError(search, height);
}

// The module keeps its blobs, and so those of the base stay too.
static bool keepChosen(Search *search, size_t height) {
  Variants *variants = &search->variants;
  Tuning *tuning = search->tuning;
  climbLadder(variants, &search->ladder, height);
  search->isQuiet = false;
  Variant variant;
  bool success = buildVariant(variants, &variant);
  tuning->module = variant.module;
  variant.module = (MlirModule){NULL};
  variantFree(&variant);
  mapFree(&variants->run.madeBlobs);
  tuning->chosen.bytes = success ? portableSizeOf(tuning->module) : -1;
  tuning->facts = calloc(variants->plan.layers.count + 1, sizeof(LayerFacts));
  if (!tuning->facts)
    return reportOutOfMemory(&search->judge);
  for (size_t i = 0; i < variants->plan.layers.count; ++i) {
    int64_t index = variants->layers[i].candidate;
    if (index != NO_CANDIDATE)
      tuning->facts[i] = (LayerFacts){.values = variants->candidates.items[index].values,
                                      .harm = variants->candidates.items[index].harm};
  }
  tuning->plan = variants->plan;
  variants->plan = (Plan){0};
  return success;
}

static bool runSearch(Search *search) {
  Tuning *tuning = search->tuning;
  if (!judgeOpen(&search->judge, search->request) || !chooseType(search) || !rankWeights(search))
    return false;
  tuning->hasLogits = search->judge.hasLogits;
  tuning->hasOtherResults = search->judge.hasOtherResults;
  tuning->checkedSamples = search->judge.aside.count;
  tuning->originalBytes = portableSizeOf(search->request->model->module);
  size_t height;
  bool isFound = search->request->kind == BUDGET_BYTES ? findHeightForSize(search, &height)
                                                       : findHeightForAllSamples(search, &height);
  return isFound && keepChosen(search, height);
}

bool tune(const TuneRequest *request, Tuning *tuning) {
  *tuning = (Tuning){0};
  Search search = {.request = request, .tuning = tuning, .isQuiet = true};
  MlirContext context = mlirModuleGetContext(request->model->module);
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, filterDiagnostic, &search, NULL);
  bool success = runSearch(&search);
  mlirContextDetachDiagnosticHandler(context, handler);
  tellProgress(request, NULL, 0, 0);
  VECTOR_FREE(&search.ladder);
  variantsClose(&search.variants);
  judgeClose(&search.judge);
  return success;
}

void tuningFree(Tuning *tuning) {
  if (tuning->module.ptr)
    mlirModuleDestroy(tuning->module);
  VECTOR_FREE(&tuning->plan.layers);
  VECTOR_FREE(&tuning->trials);
  free(tuning->facts);
  *tuning = (Tuning){0};
}
