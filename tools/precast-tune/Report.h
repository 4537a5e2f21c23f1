// What precast-tune tells of its result: a few lines or a journal, and a page.
#ifndef PRECAST_TUNE_REPORT_H
#define PRECAST_TUNE_REPORT_H

#include "CommandLine.h"

#include <stdio.h>

// "95.3 MB, with a KL divergence of 0.019 and ..."
void describeTrial(const Tuning *tuning, const Trial *trial, Text *text);
// The result, and how many weights have each encoding.
void printTuning(FILE *stream, const Tuning *tuning);
void journalTuning(MlirModule original, const Tuning *tuning);
void printTuningPage(FILE *page, const TuneCommand *command, const Tuning *tuning);

#endif
