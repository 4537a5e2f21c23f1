// Orders the steps of a graph so that each comes after those that it needs.
#ifndef PRECAST_FORMATS_TOSA_SCHEDULE_H
#define PRECAST_FORMATS_TOSA_SCHEDULE_H

#include "Support/Vector.h"

// It starts zeroed. Steps are numbered from 0, as they are added.
typedef struct Schedule {
  VECTOR(size_t) firstNeed; // for each step, where its part of `needs` starts
  VECTOR(size_t) needs;
} Schedule;

static inline size_t scheduleStepCount(const Schedule *schedule) {
  return schedule->firstNeed.count;
}

// Both are false if memory ran out. A need belongs to the last step, and may name a later one.
bool scheduleAddStep(Schedule *schedule);
bool scheduleAddNeed(Schedule *schedule, size_t step);
void scheduleFree(Schedule *schedule);

typedef enum ScheduleResult { SCHEDULE_DONE, SCHEDULE_CYCLE, SCHEDULE_NO_MEMORY } ScheduleResult;

// Fills `order` with all steps; an order that is already right is kept. If there is a cycle,
// `onCycle` becomes a step on it.
ScheduleResult scheduleOrder(const Schedule *schedule, size_t *order, size_t *onCycle);

#endif
