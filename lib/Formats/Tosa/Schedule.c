// A topological sort by depth-first search: each step in turn is placed after what it needs, and a
// step that is met again on the search's own path closes a cycle. If step 0 needs step 2, the order
// of three steps is 2, 0, 1.
//
// The search does not recurse, since a chain can be longer than the stack. Each step on the path
// remembers the one before it.
#include "Formats/Tosa/Schedule.h"

#include <assert.h>

typedef struct Visit {
  enum { UNSEEN, ON_PATH, PLACED } state;
  size_t nextNeed; // an index into the schedule's `needs`
  size_t neededBy; // the step before this one on the path
} Visit;

typedef struct Search {
  const Schedule *schedule;
  Visit *visits; // one for each step
  size_t *order;
  size_t placed;
} Search;

bool scheduleAddStep(Schedule *schedule) {
  return VECTOR_PUSH(&schedule->firstNeed, schedule->needs.count);
}

bool scheduleAddNeed(Schedule *schedule, size_t step) {
  assert(scheduleStepCount(schedule) > 0);
  return VECTOR_PUSH(&schedule->needs, step);
}

void scheduleFree(Schedule *schedule) {
  VECTOR_FREE(&schedule->firstNeed);
  VECTOR_FREE(&schedule->needs);
}

static size_t endOfNeeds(const Schedule *schedule, size_t step) {
  if (step + 1 == scheduleStepCount(schedule))
    return schedule->needs.count;
  return schedule->firstNeed.items[step + 1];
}

static void enter(Search *search, size_t step, size_t neededBy) {
  search->visits[step] = (Visit){
      .state = ON_PATH, .nextNeed = search->schedule->firstNeed.items[step], .neededBy = neededBy};
}

// Places `root`, after all that it needs. False if that meets a cycle.
static bool place(Search *search, size_t root, size_t *onCycle) {
  enter(search, root, root);
  size_t step = root;
  while (search->visits[root].state != PLACED) {
    Visit *visit = &search->visits[step];
    if (visit->nextNeed == endOfNeeds(search->schedule, step)) {
      visit->state = PLACED;
      search->order[search->placed] = step;
      ++search->placed;
      step = visit->neededBy;
      continue;
    }
    size_t need = search->schedule->needs.items[visit->nextNeed];
    ++visit->nextNeed;
    assert(need < scheduleStepCount(search->schedule));
    switch (search->visits[need].state) {
    case UNSEEN:
      enter(search, need, step);
      step = need;
      break;
    case ON_PATH: *onCycle = need; return false;
    case PLACED: break;
    }
  }
  return true;
}

ScheduleResult scheduleOrder(const Schedule *schedule, size_t *order, size_t *onCycle) {
  size_t count = scheduleStepCount(schedule);
  if (count == 0)
    return SCHEDULE_DONE;
  Visit *visits = calloc(count, sizeof *visits);
  if (!visits)
    return SCHEDULE_NO_MEMORY;
  Search search = {.schedule = schedule, .visits = visits, .order = order};
  bool acyclic = true;
  for (size_t step = 0; step < count && acyclic; ++step)
    if (visits[step].state != PLACED)
      acyclic = place(&search, step, onCycle);
  free(visits);
  return acyclic ? SCHEDULE_DONE : SCHEDULE_CYCLE;
}
