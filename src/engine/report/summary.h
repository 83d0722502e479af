// What a result says, as tables with named columns and lines of notes. The general findings and
// each method only fill a summary; this module prints it as text, JSON or CSV.
#pragma once

#include "base/diagnostics.h"
#include "base/number.h"
#include "engine/netcdf/result.h"
#include "gambol.h"

typedef enum { SUMMARY_NUMBER, SUMMARY_FLAG, SUMMARY_TEXT, SUMMARY_ROW, SUMMARY_TABLE } SummaryKind;

// A table holds rows, or plain values if it is a list. A row holds cells, each of which has the
// name of its column and may itself be a row or a table. All live in the result's arena.
typedef struct SummaryCell {
  const char *name; // It is NULL for the entries of a table.
  SummaryKind kind;
  double number; // It is NaN if the value is missing.
  // For a number, this is the rounded form that people read. For a row, it is a closing remark.
  const char *text;
  struct SummaryCell *first, *last, *next;
  Arena *arena;
} SummaryCell;

// A report says more than the end of a run does. An export prints `exported` alone.
typedef enum { FOR_RUN, FOR_REPORT, FOR_EXPORT } SummaryUse;

typedef struct Summary {
  SummaryCell figures;  // A row with everything that scripts get as JSON.
  SummaryCell exported; // A flat table. If it has rows, `export` prints it, not the cases.
  SummaryCell warnings; // A table with the code and the message of each.
  SummaryUse use;
  FILE *notes;          // Takes the lines for people while the summary is being filled.
  const char *text;     // Holds those lines afterwards.
  const char *subject;  // Optional: what the next warnings are about, as "fit with law = hertz".
  bool is_muted;        // Whether the next warnings are of a row that the notes leave out.
  bool is_unsettled;    // Whether a solve, a search or an estimate has not converged.
  bool needs_attention; // Whether even a quiet run prints the report.
  size_t counts[NSTATUSES]; // The number of cases with each status.
  size_t njudged, nfailed;  // What decides the exit code: the cases, unless the method differs.
  bool needs_one_success;   // Whether the run fails if all of those do, whatever is allowed.
} Summary;

// A method's part of the summary. It is called after the general findings have been added.
typedef int Summarise(const Result *result, Summary *summary, Error *err);

// Each appends to a row or a table, and returns what it has added. Text is not copied.
SummaryCell *summary_add(SummaryCell *parent, const char *name, SummaryKind kind, double number);
#define summary_number(parent, name, value)                                                        \
  summary_add(parent, name, SUMMARY_NUMBER, (double)(value))
#define summary_flag(parent, name, value) summary_add(parent, name, SUMMARY_FLAG, value)
#define summary_row(parent, name) summary_add(parent, name, SUMMARY_ROW, 0)
#define summary_table(parent, name) summary_add(parent, name, SUMMARY_TABLE, 0)
SummaryCell *summary_text(SummaryCell *parent, const char *name, const char *text);

// Gives NULL if the row has no such cell, or is itself NULL.
const SummaryCell *summary_find(const SummaryCell *row, const char *name);

// Rounds a value for people: to at least `least` significant digits, and to enough to show the
// first two of `error`. Without a positive error, it keeps all its digits.
NumberText number_with_error(double value, double error, int least);

// A column follows `gap` spaces. It is aligned to the right, or to the left if `width` is negative.
typedef struct {
  const char *name, *heading;
  int gap, width;
} SummaryColumn;

// Sets a table among the notes. The columns end with one that has no name. A number without a
// rounded form gets five digits, and one whose form is "" is left out with its gap.
void summary_show(Summary *summary, const SummaryCell *table, const SummaryColumn *columns);

// A long table is cut short in the notes. This says how many of its `nrows` rows were left out.
enum { MOST_PRINTED_ROWS = 40 };
void summary_note_omitted(Summary *summary, const char *lead, size_t nrows);

// Records a warning, and prints it among the notes after `lead`, unless that is NULL. A line break
// in the message is for the notes alone, where the next line is indented as the lead is.
PRINTF_LIKE(4)
void summary_warn(Summary *summary, const char *lead, WarningCode code, const char *format, ...);
#define WARNING_LEAD "  warning: "
#define INNER_WARNING_LEAD "    warning: "

// Whether the run is complete, nothing that it is judged by has failed, and all has settled.
bool summary_has_converged(const Summary *summary);
// Puts the figures, the warnings and the text into the answer of `--json`.
void summary_answer(const Summary *summary);

void summary_print_text(FILE *out, const Summary *summary);
void summary_print_json(FILE *out, const Summary *summary);
void summary_print_csv(FILE *out, const Summary *summary);

// A run with pending cases is not judged yet.
gambol_exit summary_verdict(const Summary *summary, double allow_failed);
