// Finds the unknowns of a calibration among the study's settings, and checks them.
#include "base/number.h"
#include "methods/calibrate/read/data.h"

#include <math.h>

enum { MAX_UNKNOWNS = 200 };

void mark_unknowns(Reader *r, Place place) {
  Study *study = r->study;
  const bool takes_priors = calibration_of(study)->method == FIT_POSTERIOR;
  bool has_any = false;
  for (Setting *s = study->settings; s < study->settings + study->nsettings; s++) {
    const Distribution *d = &s->distribution;
    const bool is_range = d->family == UNIFORM || d->family == LOG_UNIFORM;
    s->is_unknown = s->fill == FILL_SAMPLED;
    has_any |= s->is_unknown;
    if (s->section == SECTION_SOLVER && (s->is_unknown || s->fill == FILL_FORMULA))
      diagnose_error(r->log, s->place, "%s takes a value or a list in a calibration", s->key);
    else if (s->is_unknown && s->param->type == PARAM_INTEGER)
      diagnose_error(r->log, s->place,
                     "%s is a whole number, so it cannot be fitted; a list gives a fit per value",
                     s->name);
    else if (s->is_unknown && !is_range && !takes_priors)
      diagnose_error(r->log, s->place,
                     "%s: least squares takes no prior; give a range or log_range, or choose "
                     "'method: posterior'",
                     s->name);
    else if (s->is_unknown && is_range && !isfinite(d->high - d->low))
      diagnose_error(r->log, s->place, "%s: the range is too wide", s->name);
  }
  if (!has_any && !r->log->errors)
    diagnose_error(r->log, place, "there is nothing to fit: give each unknown a range");
}

static void add_specimens(Reader *r, size_t varied) {
  Calibration *cal = r->study->plan;
  const Setting *s = r->study->varied[varied];
  const size_t first = cal->nunknowns;
  for (size_t e = 0; e < r->study->nexperiments; e++)
    if (!cal->is_held_out[e])
      *ARENA_PUSH(r->arena, cal->unknowns, cal->nunknowns) =
          (Unknown){s, arena_printf(r->arena, "%s[%zu]", s->name, e), varied, e};
  if (cal->nunknowns < first + 2)
    diagnose_error(r->log, s->place,
                   "%s: 'per: experiment' needs two or more experiments that are not held out, "
                   "to show a spread",
                   s->name);
  else
    *ARENA_PUSH(r->arena, cal->specimens, cal->nspecimens) =
        (Specimens){first, cal->nunknowns - first};
}

static void check_starts(Reader *r, const Setting *s) {
  if (!s->is_unknown)
    diagnose_error(r->log, s->place, "the table gives the starts, so %s needs a range", s->name);
  for (size_t row = 0; s->is_unknown && row < s->count; row++)
    if (s->values[row] < s->distribution.low || s->values[row] > s->distribution.high)
      diagnose_error(r->log, s->place, "%s: the start %s is outside its range", s->name,
                     number_text(s->values[row]).text);
}

void list_unknowns(Reader *r, Place place) {
  const Study *study = r->study;
  Calibration *cal = study->plan;
  for (size_t v = 0; v < study->nvaried; v++) {
    const Setting *s = study->varied[v];
    if (s->is_unknown && s->has_specimens)
      add_specimens(r, v);
    else if (s->is_unknown)
      *ARENA_PUSH(r->arena, cal->unknowns, cal->nunknowns) =
          (Unknown){s, s->name, v, ALL_EXPERIMENTS};
    if (s->fill == FILL_TABLE)
      check_starts(r, s);
  }
  if (cal->nunknowns > MAX_UNKNOWNS)
    diagnose_error(r->log, place, "there are %zu unknowns; the limit is %d", cal->nunknowns,
                   MAX_UNKNOWNS);
}
