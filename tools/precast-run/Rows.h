// The model's values as the report shows them: in the order computed, and with the worst first.
#ifndef PRECAST_RUN_ROWS_H
#define PRECAST_RUN_ROWS_H

#include "Measure/Measure.h"

typedef enum Fault { FAULT_NONE, FAULT_DRIFT, FAULT_NON_FINITE } Fault;

typedef struct Row {
  size_t position;      // in the order computed
  const Record *record; // over all samples
  DType dtype;
  double magnitude;    // infinite if any element is not finite
  double shareOfLimit; // its largest finite magnitude over that of its type
  Match match;         // in the worst sample; zeroed if there is none
  Fault fault;
  bool isFirstFault;   // it is the first value to go non-finite
  double rankingError; // the match's, unless that is of a step which the reference never takes
} Row;

typedef VECTOR(Row) RowList;

// In the order computed. False if memory ran out.
bool collectRows(const Measurement *measurement, double tolerance, RowList *rows);
void sortWorstFirst(RowList *rows);

#endif
