// What a tool tells the Python package, in place of what it would print for people: a JSON object a
// line, on the standard output. The two are built together, so the entries may change at any time.
//
//   {"kind": "warning", "place": "layer1.conv", "message": "..."}
#ifndef PRECAST_COMMON_JOURNAL_H
#define PRECAST_COMMON_JOURNAL_H

#include "Bridge/Registration.h"
#include "Support/Text.h"

#include <mlir-c/IR.h>

// The package asks for it by setting PRECAST_JOURNAL.
bool keepsJournal(void);

typedef struct JournalEntry {
  Text json;
} JournalEntry;

JournalEntry entryBegin(const char *kind);
// Leaves out a null string.
void entryAddString(JournalEntry *entry, const char *key, const char *value);
void entryAddNumber(JournalEntry *entry, const char *key, double value);
void entryAddFlag(JournalEntry *entry, const char *key, bool value);
// Writes the entry in one piece, and frees it.
void entryEnd(JournalEntry *entry);

// Prints "tool: severity: message", or else journals it without the tool, which may be null.
void tell(const char *tool, const char *severity, const char *message);
// The same with a file's name in front, which the journal keeps as the place.
void tellOfFile(const char *path, const char *severity, const char *message);
// The context's diagnostics go to the journal from now on.
void journalDiagnostics(MlirContext context);
void journalDecision(const Decision *decision);
// The bytes of the module's constants, by type.
void journalBytes(MlirOperation module);
// So that the package's own report looks like those of the tools.
void journalPageHead(void);

#endif
