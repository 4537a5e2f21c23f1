// What precast-tune tells of its result: a few lines, and a page.
#ifndef PRECAST_TUNE_REPORT_H
#define PRECAST_TUNE_REPORT_H

#include "CommandLine.h"

#include <stdio.h>

// "95.3 MB, with a KL divergence of 0.019 and ..."
void describeTrial(const Tuning *tuning, const Trial *trial, Text *text);
// The result, and how many weights have each encoding. Each line ends with a newline.
void describeTuning(const Tuning *tuning, Text *text);

void printTuningPage(FILE *page, const TuneCommand *command, const Tuning *tuning);

#endif
