#include "common/Journal.h"

#include "Bridge/Json.h"
#include "IR/Location.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/StoredBytes.h"
#include "common/Html.h"
#include "common/ToolContext.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool keepsJournal(void) { return getenv("PRECAST_JOURNAL") != NULL; }

JournalEntry entryBegin(const char *kind) {
  JournalEntry entry = {0};
  textFormat(&entry.json, "{\"kind\": \"%s\"", kind);
  return entry;
}

void entryAddString(JournalEntry *entry, const char *key, const char *value) {
  if (!value)
    return;
  textFormat(&entry->json, ", \"%s\": ", key);
  bridgeAppendJsonString(&entry->json, value);
}

// JSON has no word for what is not finite, so these are Python's.
void entryAddNumber(JournalEntry *entry, const char *key, double value) {
  textFormat(&entry->json, ", \"%s\": ", key);
  if (isnan(value))
    textFormat(&entry->json, "NaN");
  else if (isinf(value))
    textFormat(&entry->json, "%sInfinity", value < 0 ? "-" : "");
  else
    textFormat(&entry->json, "%.16e", value);
}

void entryAddFlag(JournalEntry *entry, const char *key, bool value) {
  textFormat(&entry->json, ", \"%s\": %s", key, value ? "true" : "false");
}

void entryEnd(JournalEntry *entry) {
  textFormat(&entry->json, "}\n");
  fputs(entry->json.failed ? "{\"kind\": \"error\", \"message\": \"out of memory\"}\n"
                           : textString(&entry->json),
        stdout);
  fflush(stdout);
  textFree(&entry->json);
}

static void printOrJournal(const char *prefix, const char *place, const char *severity,
                           const char *message) {
  if (!keepsJournal()) {
    fprintf(stderr, "%s%s%s: %s\n", prefix ? prefix : "", prefix ? ": " : "", severity, message);
    return;
  }
  JournalEntry entry = entryBegin(severity);
  entryAddString(&entry, "place", place);
  entryAddString(&entry, "message", message);
  entryEnd(&entry);
}

void tell(const char *tool, const char *severity, const char *message) {
  printOrJournal(tool, /*place=*/NULL, severity, message);
}

void tellOfFile(const char *path, const char *severity, const char *message) {
  printOrJournal(path, path, severity, message);
}

static void addPlace(JournalEntry *entry, MlirLocation location) {
  if (mlirLocationEqual(location, mlirLocationUnknownGet(mlirLocationGetContext(location))))
    return;
  Text place = {0};
  describeLocation(location, &place);
  entryAddString(entry, "place", textString(&place));
  textFree(&place);
}

static MlirLogicalResult journalDiagnostic(MlirDiagnostic diagnostic, void *unused) {
  (void)unused;
  JournalEntry entry = entryBegin(severityName(diagnostic));
  addPlace(&entry, mlirDiagnosticGetLocation(diagnostic));
  Text message = {0};
  mlirDiagnosticPrint(diagnostic, appendToText, &message);
  entryAddString(&entry, "message", textString(&message));
  textFree(&message);
  entryEnd(&entry);
  return mlirLogicalResultSuccess();
}

void journalDiagnostics(MlirContext context) {
  mlirContextAttachDiagnosticHandler(context, journalDiagnostic, NULL, NULL);
}

void journalDecision(const Decision *decision) {
  JournalEntry entry = entryBegin("decision");
  entryAddString(&entry, "step", decision->pass);
  entryAddString(&entry, "op", opName(decision->op));
  addPlace(&entry, mlirOperationGetLocation(decision->op));
  entryAddFlag(&entry, "changed", decision->isChange);
  entryAddString(&entry, "dtype", decision->dtype);
  entryAddString(&entry, "message", decision->message);
  Text gist = {0};
  appendGist(&gist, decision->message);
  entryAddString(&entry, "gist", textString(&gist));
  textFree(&gist);
  entryEnd(&entry);
}

void journalBytes(MlirOperation module) {
  StoredBytes bytes = countStoredBytes(module);
  JournalEntry entry = entryBegin("bytes");
  for (int dtype = 0; dtype < DTYPE_COUNT; ++dtype)
    if (bytes.byDType[dtype])
      textFormat(&entry.json, ", \"%s\": %" PRId64,
                 dtype == DTYPE_NONE ? "other" : dtypeName(dtype), bytes.byDType[dtype]);
  entryEnd(&entry);
}

void journalPageHead(void) {
  JournalEntry entry = entryBegin("page");
  entryAddString(&entry, "head", PAGE_HEAD);
  entryEnd(&entry);
}
