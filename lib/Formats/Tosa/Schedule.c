#include "Formats/Tosa/Schedule.h"

// A depth-first search that keeps its path in the steps, since a chain can be longer than the
// stack.
typedef struct Visit {
  enum { UNSEEN, ON_PATH, PLACED } state;
  size_t nextNeed, parent;
} Visit;

bool scheduleAddStep(Schedule *schedule) {
  return VECTOR_PUSH(&schedule->firstNeed, schedule->needs.count);
}

bool scheduleAddNeed(Schedule *schedule, size_t step) {
  return VECTOR_PUSH(&schedule->needs, step);
}

void scheduleFree(Schedule *schedule) {
  VECTOR_FREE(&schedule->firstNeed);
  VECTOR_FREE(&schedule->needs);
}

static size_t endOfNeeds(const Schedule *schedule, size_t step) {
  return step + 1 < schedule->firstNeed.count ? schedule->firstNeed.items[step + 1]
                                              : schedule->needs.count;
}

static bool place(const Schedule *schedule, size_t root, Visit *visits, size_t *order,
                  size_t *placed) {
  visits[root] = (Visit){ON_PATH, schedule->firstNeed.items[root], root};
  for (size_t step = root; visits[root].state != PLACED;) {
    Visit *visit = &visits[step];
    if (visit->nextNeed == endOfNeeds(schedule, step)) {
      visit->state = PLACED;
      order[(*placed)++] = step;
      step = visit->parent;
      continue;
    }
    size_t need = schedule->needs.items[visit->nextNeed++];
    if (visits[need].state == ON_PATH) {
      order[0] = need;
      return false;
    }
    if (visits[need].state == UNSEEN) {
      visits[need] = (Visit){ON_PATH, schedule->firstNeed.items[need], step};
      step = need;
    }
  }
  return true;
}

ScheduleResult scheduleOrder(const Schedule *schedule, size_t *order) {
  size_t count = schedule->firstNeed.count;
  Visit *visits = calloc(count + 1, sizeof *visits);
  if (!visits)
    return SCHEDULE_NO_MEMORY;
  size_t placed = 0;
  bool acyclic = true;
  for (size_t step = 0; step < count && acyclic; ++step)
    acyclic = visits[step].state == PLACED || place(schedule, step, visits, order, &placed);
  free(visits);
  return acyclic ? SCHEDULE_DONE : SCHEDULE_CYCLE;
}
