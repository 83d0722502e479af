#include "engine/report/findings.h"

#include "base/text/quote.h"
#include "base/words.h"
#include "engine/case/fields.h"
#include "engine/report/counts.h"
#include "engine/report/failures.h"
#include "engine/report/labels.h"
#include "engine/report/scan.h"

#include <math.h>
#include <string.h>

enum { SENSITIVE_CASES_NAMED = 10 };

// A command or a plug-in is described in the file. A routine is named by the study or its table.
static bool names_code(const Result *result) {
  const char *study = result_attribute(result, "study");
  const ResultVariable *routine = result_find(result, "routine");
  return *result_attribute(result, MODEL_ATTRIBUTE) || strstr(study, " routine: ") ||
         (routine && routine->key && routine->role == ROLE_LABEL);
}

static int add_conditions(const Result *result, Summary *s, Error *err) {
  SummaryCell *conditions = summary_table(&s->figures, "failure_conditions");
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++)
    if (s->nfailed && v->role == ROLE_LABEL && v->key &&
        failures_find_conditions(result, v, s, conditions, err))
      return -1;
  for (const SummaryCell *c = conditions->first; c; c = c->next)
    fprintf(s->notes, "%s%s%s", c == conditions->first ? "  all failures have " : " and ", c->text,
            c->next ? "" : "\n");
  return 0;
}

static int add_first_failure(const Result *result, Summary *s, Error *err) {
  if (!s->nfailed) {
    summary_number(&s->figures, "first_failure", NAN);
    return 0;
  }
  CaseScan scan = {result, result_find(result, "time_reached"), .err = err};
  while (scan_next(&scan) && !is_failure(scan.status))
    ;
  size_t number;
  const char *reason, *values;
  if (scan.failed || case_in_row(result, scan.number, &number, err) ||
      result_read_reason(result, scan.number, result->arena, &reason, err) ||
      labels_describe(result, scan.number, 1, &values, err))
    return -1;
  SummaryCell *failure = summary_row(&s->figures, "first_failure");
  summary_number(failure, "case", number);
  summary_number(failure, "time", scan.value);
  summary_text(failure, "reason", reason);

  summary_warn(s, NULL, CODE(failed_cases),
               "%zu of %zu cases failed; the first is case %zu%s%s: %s", s->nfailed, result->ncases,
               number, *values ? ", with " : "", values, reason);

  const bool needs_trust = names_code(result);
  fprintf(s->notes, "  first: case %zu", number);
  if (!isnan(scan.value))
    fprintf(s->notes, " at t = %g s", scan.value);
  fputs(". Try: gambol replay ", s->notes);
  quote_shell(s->notes, result->path);
  fprintf(s->notes, " %zu%s\n    %s%s%s\n", number, needs_trust ? " --trust" : "", values,
          *values ? ": " : "", reason);
  if (needs_trust)
    fputs("    --trust runs the code that this result names; without it, replay shows that code\n",
          s->notes);
  return 0;
}

// An error is large above this share of the outputs' size. An output that has no digit right is
// taken for noise round zero.
#define LARGE_ERROR 0.05

// A case's warnings are the bits of one integer. The model's name for a bit is its code.
static int add_warnings(const Result *result, Summary *s, Error *err) {
  CaseScan scan = {result, result_find(result, "warning"), .err = err};
  const size_t nbits = scan.variable->nwords < 31 ? scan.variable->nwords : 31;
  size_t counts[31] = {0};
  while (scan_next(&scan))
    for (size_t bit = 0; is_success(scan.status) && scan.value > 0 && bit < nbits; bit++)
      counts[bit] += (size_t)scan.value >> bit & 1;
  SummaryCell *warnings = summary_row(&s->figures, "warnings");
  for (size_t bit = 0; bit < nbits; bit++) {
    summary_number(warnings, scan.variable->words[bit], counts[bit]);
    s->needs_attention |= counts[bit] > 0;
    if (counts[bit])
      summary_warn(s, WARNING_LEAD, (WarningCode){scan.variable->words[bit]},
                   "%zu of the cases left the model's range of validity (%s); "
                   "docs/%s.md says what that means",
                   counts[bit], scan.variable->words[bit], result_attribute(result, "model"));
  }
  return scan.failed ? -1 : 0;
}

// The greatest magnitude that one case has in any output of these units.
static int read_magnitude(const Result *result, const char *units, size_t row, double *magnitude,
                          Error *err) {
  SCOPED Arena scratch = {0};
  *magnitude = 0;
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++) {
    ResultVariable *output = v->error_of ? result_find(result, v->error_of) : NULL;
    if (!output || strcmp(output->units, units) != 0)
      continue;
    double *values = ARENA_NEW(&scratch, double, output->width);
    if (result_read(result, output, row, 1, values, err))
      return -1;
    for (size_t i = 0; i < output->width; i++)
      *magnitude = fmax(*magnitude, fabs(values[i]));
  }
  return 0;
}

// A case is ok whatever the error of its mesh, so a large one is said after the run too.
static int note_large_error(const Result *result, const ResultVariable *v, double error, size_t row,
                            size_t number, Summary *s, Error *err) {
  double magnitude;
  if (read_magnitude(result, v->units, row, &magnitude, err))
    return -1;
  const char *lead = s->use == FOR_REPORT ? NULL : "  "; // A report lists all errors anyway.
  s->is_unsettled |= isinf(error);
  if (isinf(error))
    summary_warn(s, lead, CODE(mesh_unsettled),
                 "%s does not settle as the mesh is refined (case %zu)", v->error_of, number);
  else if (error > LARGE_ERROR * magnitude && error < magnitude)
    summary_warn(s, lead, CODE(large_error), "%s may be off by %.0f%% (case %zu)", v->error_of,
                 100 * error / magnitude, number);
  return 0;
}

static int add_largest_error(const Result *result, ResultVariable *v, Summary *s,
                             SummaryCell *errors, Error *err) {
  double largest = -1;
  size_t row = 0, number;
  CaseScan scan = {result, v, .err = err};
  while (scan_next(&scan))
    if (scan.value > largest && scan.status == GAMBOL_STATUS_OK) {
      largest = scan.value;
      row = scan.number;
    }
  if (scan.failed || case_in_row(result, row, &number, err))
    return -1;
  summary_number(errors, v->error_of, largest < 0 ? NAN : largest);
  if (s->use == FOR_REPORT && largest >= 0)
    fprintf(s->notes, "    %-24s %.1e%s%s (case %zu)\n", v->error_of, largest,
            strcmp(v->units, "1") ? " " : "", strcmp(v->units, "1") ? v->units : "", number);
  return largest > 0 ? note_large_error(result, v, largest, row, number, s, err) : 0;
}

double summary_largest_error(const Summary *summary, const char *output) {
  const SummaryCell *error =
      summary_find(summary_find(&summary->figures, "largest_errors"), output);
  return error ? error->number : NAN;
}

// What `verify_difference` says. It is NaN for a case that was not checked.
typedef struct {
  size_t nverified, nsensitive, first_sensitive;
  const char *named; // The numbers of the first few that are sensitive.
  double largest;    // The largest difference among the other cases.
} Differences;

static int read_differences(const Result *result, Differences *d, Error *err) {
  *d = (Differences){.named = ""};
  CaseScan scan = {result, result_find(result, "verify_difference"), .err = err};
  while (scan.variable && scan.variable->role == ROLE_CASE && scan_next(&scan)) {
    size_t number;
    d->nverified += isnan(scan.value) ? 0U : 1U;
    if (!(scan.value > VERIFY_AGREEMENT)) {
      d->largest = fmax(d->largest, scan.value);
    } else if (d->nsensitive++ < SENSITIVE_CASES_NAMED) {
      if (case_in_row(result, scan.number, &number, err))
        return -1;
      d->first_sensitive = *d->named ? d->first_sensitive : scan.number;
      d->named = arena_printf(result->arena, "%s %zu", d->named, number);
    }
  }
  return scan.failed ? -1 : 0;
}

// The sensitive cases are the unconverged ones. In results of 0.1.0 their status is ok.
static int add_verification(const Result *result, Summary *s, Error *err) {
  Differences d;
  if (read_differences(result, &d, err))
    return -1;
  summary_number(&s->figures, "verified", d.nverified);
  summary_number(&s->figures, "sensitive", d.nsensitive);
  SummaryCell *errors = summary_row(&s->figures, "largest_errors");
  if (d.nverified > d.nsensitive)
    fprintf(s->notes, "  verified %zu case%s%s\n", d.nverified - d.nsensitive,
            plural(d.nverified - d.nsensitive),
            d.largest > 0 ? arena_printf(result->arena,
                                         ": two solves agree within %.1e of the scale", d.largest)
                          : "");
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++) {
    if (!d.nverified || !v->error_of || v->role != ROLE_CASE)
      continue;
    if (s->use == FOR_REPORT && !errors->first &&
        d.nverified > s->counts[GAMBOL_STATUS_UNCONVERGED])
      fputs("  the largest errors in cases that are ok:\n", s->notes);
    if (add_largest_error(result, v, s, errors, err))
      return -1;
  }
  const char *reason;
  if (!d.nsensitive)
    return 0;
  if (result_read_reason(result, d.first_sensitive, result->arena, &reason, err))
    return -1;
  s->needs_attention = s->is_unsettled = true;
  summary_warn(s, WARNING_LEAD, CODE(unconverged_cases),
               "%zu of %zu verified cases are too sensitive to trust: case%s%s%s%s%s", d.nsensitive,
               d.nverified, plural(d.nsensitive), d.named,
               d.nsensitive > SENSITIVE_CASES_NAMED ? " ..." : "",
               *reason ? "\n  in the first, " : "", reason);
  return 0;
}

// Cases whose solves agree may be unconverged too, as when their output times are too few.
static int add_unconverged(const Result *result, Summary *s, Error *err) {
  ResultVariable *differences = result_find(result, "verify_difference");
  const bool is_verified = differences && differences->role == ROLE_CASE;
  CaseScan scan = {result, is_verified ? differences : result_find(result, "status"), .err = err};
  size_t count = 0, first = 0, number;
  while (s->counts[GAMBOL_STATUS_UNCONVERGED] && scan_next(&scan))
    if (scan.status == GAMBOL_STATUS_UNCONVERGED &&
        !(is_verified && scan.value > VERIFY_AGREEMENT) && !count++)
      first = scan.number;
  if (scan.failed || !count)
    return scan.failed ? -1 : 0;
  const char *reason;
  if (case_in_row(result, first, &number, err) ||
      result_read_reason(result, first, result->arena, &reason, err))
    return -1;
  s->needs_attention = s->is_unsettled = true;
  summary_warn(s, WARNING_LEAD, CODE(unconverged_cases), "%zu case%s unconverged; in case %zu, %s",
               count, count > 1 ? "s are" : " is", number, reason);
  return 0;
}

static int add_findings(const Result *result, Summary *s, Error *err) {
  if (result_count_statuses(result, s->counts, err))
    return -1;
  s->njudged = result->ncases;
  s->nfailed = count_failures(s->counts);
  s->needs_attention = s->nfailed > 0;
  fputs(s->counts[GAMBOL_STATUS_PENDING] ? "so far: " : "done: ", s->notes);
  counts_print(s->notes, s->counts);
  fprintf(s->notes, " -> %s\n", result->path);
  if (add_conditions(result, s, err) || add_first_failure(result, s, err) ||
      add_warnings(result, s, err) || add_verification(result, s, err) ||
      add_unconverged(result, s, err))
    return -1;
  // Scripts find these tables in every report. A method's table of the same name takes the place.
  summary_table(&s->figures, "indices");
  summary_table(&s->figures, "fits");
  return 0;
}

int summary_read(const Result *result, Summarise *summarise, SummaryUse use, Summary *summary,
                 Error *err) {
  Text notes;
  *summary = (Summary){.figures.arena = result->arena,
                       .exported.arena = result->arena,
                       .warnings.arena = result->arena,
                       .use = use,
                       .notes = text_open(&notes)};
  const bool failed = (use != FOR_EXPORT && add_findings(result, summary, err)) ||
                      (summarise && summarise(result, summary, err));
  summary->text = text_close(&notes, result->arena);
  return failed ? -1 : 0;
}
