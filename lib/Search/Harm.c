// Small errors add up: a variant's harm is about the sum of its weights' own. So each probe takes
// several weights to 4 bits at once, each weight is in a few probes, and the harms are solved for.
// The number of probes has a limit, however deep the model.
//
//   probe 1     a  b           0.011
//   probe 2        b  c        0.003      so a is about 0.010, b 0.001 and c 0.002
//   probe 3     a     c        0.012
//
// There are fewer probes than weights, so the solution starts from what rounding cost each layer's
// own outputs. The steps are Richardson and Lucy's: each harm is multiplied by the mean, over its
// probes, of measured over predicted. Weights whose names differ only in their numbers first move
// together.
#include "Search/Harm.h"

#include "Support/Checked.h"

#include <ctype.h>

enum {
  FEWEST_PROBES = 24,
  MOST_PROBES = 96,
  PROBES_OF_EACH = 4,
  STEPS_TOGETHER = 50,
  STEPS_ALONE = 100
};

typedef struct Subject {
  Candidate *candidate;
  size_t probes[PROBES_OF_EACH];
  size_t kind;           // the first subject with a name like its own
  double pull, leverage; // sums for one step
} Subject;

typedef struct Survey {
  Variants *variants;
  VECTOR(Subject) subjects;
  size_t probeCount, probesOfEach;
  double measured[MOST_PROBES];
} Survey;

static bool differOnlyInNumbers(const char *a, const char *b) {
  while (true) {
    while (isdigit((unsigned char)*a))
      ++a;
    while (isdigit((unsigned char)*b))
      ++b;
    if (*a != *b || !*a)
      return *a == *b;
    ++a;
    ++b;
  }
}

static const char *nameOf(const Survey *survey, const Candidate *candidate) {
  return plannedName(&survey->variants->plan.layers.items[candidate->layer]);
}

static bool listSubjects(Survey *survey) {
  FOR_EACH (Candidate, candidate, &survey->variants->candidates) {
    if (!candidate->takesLevels)
      continue;
    Subject subject = {.candidate = candidate};
    while (subject.kind < survey->subjects.count) {
      const Candidate *other = survey->subjects.items[subject.kind].candidate;
      if (other->values == candidate->values &&
          differOnlyInNumbers(nameOf(survey, other), nameOf(survey, candidate)))
        break;
      ++subject.kind;
    }
    if (!VECTOR_PUSH(&survey->subjects, subject))
      return false;
  }
  return true;
}

// The probes come in rounds, each of which deals all the subjects out, in an order of its own. A
// few subjects get a probe each.
static void dealSubjects(Survey *survey) {
  size_t count = survey->subjects.count;
  bool areFew = count <= FEWEST_PROBES;
  survey->probesOfEach = areFew ? 1 : PROBES_OF_EACH;
  size_t inRound =
      areFew ? count
             : (size_t)minInt(MOST_PROBES, maxInt(FEWEST_PROBES, (int64_t)count * 2 / 3)) /
                   PROBES_OF_EACH;
  survey->probeCount = inRound * survey->probesOfEach;
  unsigned short seed[3] = {1, 2, 3};
  for (size_t round = 0; round < survey->probesOfEach; ++round) {
    for (size_t i = 0; i < count; ++i) {
      size_t *other = &survey->subjects.items[(size_t)nrand48(seed) % (i + 1)].probes[round];
      survey->subjects.items[i].probes[round] = *other;
      *other = round * inRound + i % inRound;
    }
  }
}

static bool isInProbe(const Survey *survey, const Subject *subject, size_t probe) {
  for (size_t round = 0; round < survey->probesOfEach; ++round)
    if (subject->probes[round] == probe)
      return true;
  return false;
}

// A probe past the last has no subject, and gives the harm of the base.
static bool runProbe(Survey *survey, size_t probe, double *harm) {
  Variants *variants = survey->variants;
  FOR_EACH (Candidate, candidate, &variants->candidates)
    candidate->bits = candidate->ownBits;
  FOR_EACH (const Subject, subject, &survey->subjects)
    if (isInProbe(survey, subject, probe))
      subject->candidate->bits = 4;
  Variant variant;
  Score score = {0};
  bool success =
      buildVariant(variants, &variant) &&
      scoreVariant(variants->judge, variant.module, &variants->judge->probing, NULL, &score);
  variantFree(&variant);
  *harm = score.harm;
  return success;
}

static bool runProbes(Survey *survey) {
  // A NaN in a result counts as this much, and no probe as nothing at all.
  const double most = 1e3;
  const double least = 1e-30;
  double ofBase;
  if (!runProbe(survey, survey->probeCount, &ofBase))
    return false;
  for (size_t probe = 0; probe < survey->probeCount; ++probe) {
    tellProgress(survey->variants->judge->request, "measuring each layer's harm", probe,
                 survey->probeCount);
    double harm;
    if (!runProbe(survey, probe, &harm))
      return false;
    survey->measured[probe] = fmax(fmin(harm, most) - fmin(ofBase, fmin(harm, most) * 0.9), least);
  }
  return true;
}

static void takeStep(Survey *survey, bool kindsMoveTogether) {
  double predicted[MOST_PROBES] = {0};
  FOR_EACH (Subject, subject, &survey->subjects) {
    subject->pull = subject->leverage = 0;
    for (size_t round = 0; round < survey->probesOfEach; ++round)
      predicted[subject->probes[round]] += subject->candidate->harm;
  }
  FOR_EACH (Subject, subject, &survey->subjects) {
    Subject *leader = kindsMoveTogether ? &survey->subjects.items[subject->kind] : subject;
    for (size_t round = 0; round < survey->probesOfEach; ++round) {
      size_t probe = subject->probes[round];
      // A probe's noise grows with its harm, so a large one counts for less.
      double share = subject->candidate->harm / predicted[probe];
      leader->pull += share * survey->measured[probe] / predicted[probe];
      leader->leverage += share;
    }
  }
  FOR_EACH (Subject, subject, &survey->subjects) {
    const Subject *leader = kindsMoveTogether ? &survey->subjects.items[subject->kind] : subject;
    subject->candidate->harm *= leader->pull / leader->leverage;
  }
}

bool measureHarms(Variants *variants) {
  Survey survey = {.variants = variants};
  bool success = listSubjects(&survey) || reportOutOfMemory(variants->judge);
  if (success)
    dealSubjects(&survey);
  success = success && runProbes(&survey);
  FOR_EACH (const Subject, subject, &survey.subjects)
    subject->candidate->harm = fmax(subject->candidate->loss, 1e-12);
  for (int step = 0; success && step < STEPS_TOGETHER + STEPS_ALONE; ++step)
    takeStep(&survey, step < STEPS_TOGETHER);
  VECTOR_FREE(&survey.subjects);
  return success;
}
