// Results and differences as text for people, or for the journal.
#ifndef PRECAST_RUN_PRINT_H
#define PRECAST_RUN_PRINT_H

#include "Measure/Measure.h"

#include <stdio.h>

// The measurement kept all its results.
void printResults(FILE *stream, const Measurement *measurement);
// Prints nothing if there was no comparison.
void printDifferences(FILE *stream, const Measurement *measurement);
void journalDifferences(const Measurement *measurement);

#endif
