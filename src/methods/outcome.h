// What a search has found, as the rows of its result file.
//
// A search either lays out its rows itself, by setting `schema` and `records`, or else runs its
// cases through outcome_add_cases, and gets a row for each. It is finished once no row is pending.
//
// A study makes one search for each value of its lists. They may run in turn or in step, since a
// row's values show which it is of. The file holds each search's rows on `sample`, in their order.
#pragma once

#include "engine/case/derive.h"
#include "engine/netcdf/amend.h"
#include "engine/netcdf/gather.h"
#include "engine/resume/evaluator.h"

// A distinct case of the search, which several rows may share. Only what the search needs is kept
// here, and the rest of its record stays in the journals.
typedef struct {
  double *values; // The values of the varied settings.
  FormulaValue *criteria;
  size_t search;
  gambol_status status;
  CheckKind check;
} TriedCase;

// A variable per row that the method adds to the file.
typedef struct {
  Field field;
  double *values;
} RowVariable;

typedef struct Outcome {
  Arena *arena; // It lives until the file is written.
  Schema schema;
  const Record **records;

  Evaluator *evaluator;
  // Where `verify` checks a sample, a miss ends the search, which begins again and checks all.
  bool has_missed, checks_all;

  size_t ncases;    // The number of rows so far.
  size_t *tried_in; // For each row, the index of its case in `tried`.
  TriedCase *tried; // The distinct cases, in the order in which `tags` numbers them.
  KeyTable tags;
  RowVariable *variables;
  size_t nvariables;
  Amendment *amendments;
  size_t namendments;
  Attribute attribute; // An optional global attribute that the method adds to the file.
  Deriver deriver;
  Survey survey;
  size_t counts[NSTATUSES];
  size_t *lengths; // Per search: how many rows it has, without its padding.
  size_t *layout;  // Per case of the file: the row that it shows, or SIZE_MAX if it is pending.
} Outcome;

// Sets the values of the lists among those of the varied settings.
void place_lists(const Study *study, size_t search, double *values);

// Adds a row for each of `values`, which are [count][nvaried], and solves the cases that are new.
// Unless it returns true, some are not finished, and the search must return.
bool outcome_add_cases(Outcome *outcome, const double *values, size_t count);
// Checks the cases of these rows, unless `verify` has or is off. Their status and outputs may
// change. It returns as outcome_add_cases does.
bool outcome_verify(Outcome *outcome, const size_t *rows, size_t count);
// Whether outcome_verify would leave the row as it is.
bool outcome_is_settled(const Outcome *outcome, size_t row);

static inline const TriedCase *outcome_case(const Outcome *outcome, size_t row) {
  return &outcome->tried[outcome->tried_in[row]];
}
static inline gambol_status outcome_status(const Outcome *outcome, size_t row) {
  return outcome_case(outcome, row)->status;
}
// One of the study's criteria. Its value and margin are NaN if the case has failed.
static inline FormulaValue outcome_criterion(const Outcome *outcome, size_t row, size_t index) {
  return outcome_case(outcome, row)->criteria[index];
}

// Adds a variable per row, which is blank where it is not set. Gives its number.
size_t outcome_declare(Outcome *outcome, Field field);
static inline void outcome_set(Outcome *outcome, size_t variable, size_t row, double value) {
  outcome->variables[variable].values[row] = value;
}
// Adds a variable per search. All that it points to must be in the outcome's arena.
static inline void outcome_amend(Outcome *outcome, Amendment amendment) {
  *ARENA_PUSH(outcome->arena, outcome->amendments, outcome->namendments) = amendment;
}

// The rest is for search.c.
Outcome *outcome_create(Evaluator *evaluator, bool checks_all, Arena *arena);
// Lays out the rows of a search that has not done so, and surveys and counts them.
void outcome_finish(Outcome *outcome);
// The evaluator must have read the journals since the search ran.
FillWindow outcome_fill;
