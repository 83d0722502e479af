// What a calibration fits, and to what data. The study's ranges are the unknowns, each value of its
// lists gives one fit, and its samples are the starts of each fit. The study runs no cases of its
// own, since each experiment is a study that does.
#pragma once

#include "base/text/header.h"
#include "study/study.h"

typedef enum { FIT_LEAST_SQUARES, FIT_CMA_ES, FIT_POSTERIOR } FitMethod;

#define ALL_EXPERIMENTS SIZE_MAX

// A coordinate of the search.
typedef struct {
  const Setting *setting;
  const char *name;  // The name of the setting, or "friction[2]" for the unknown of one experiment.
  size_t varied;     // The setting's place among the varied ones.
  size_t experiment; // It is ALL_EXPERIMENTS if all of them share the unknown.
} Unknown;

// The unknowns that `per: experiment` makes of a setting: one for each experiment that is fitted.
typedef struct {
  size_t first, count;
} Specimens;

// An output that is measured.
typedef struct {
  const char *name, *units;
  const char *sure_units; // Those that the model states; "1" for a formula or a command.
  // Values that have no stated sigma share an estimated one with all others of the same
  // `sure_units`. This is the number of their group, from 1.
  size_t group;
} Quantity;

// A row of a data file.
typedef struct {
  size_t setup;
  int line;
  double time; // It is NaN if the row has no time.
} Observation;

// A measured value in such a row.
typedef struct {
  size_t observation, quantity;
  size_t slot;         // The slot of the output in its experiment's study.
  size_t time, impact; // The indices of its time and of its impact.
  double value, sigma; // The sigma is NaN if none is stated.
  // A relative sigma is this share of the value, but at least `sigma`. Otherwise this is 0.
  double share;
} Measurement;

// A setup is a set of rows of one experiment that share their conditions, and so share a case.
typedef struct {
  size_t experiment;
  size_t sample;       // Its sample in the experiment's study, whose table holds the conditions.
  size_t first, count; // The range of its measurements.
  uint64_t stamp;      // A hash of its conditions, and of what is measured when.
} Setup;

typedef struct {
  int method; // A FitMethod.
  int draws;
  Unknown *unknowns; // They are in the order of the study.
  Specimens *specimens;
  bool *is_held_out; // There is a flag for each experiment.
  Quantity *quantities;
  Observation *observations; // They are in the order of the files.
  Setup *setups;
  // They are sorted by setup and time, so the order of the rows changes no bit.
  Measurement *measurements;
  size_t nunknowns, nspecimens, nquantities, nobservations, nsetups, nmeasurements;
  size_t nfitted_setups, nfitted; // The setups and measurements that are held out follow these.
  size_t ngroups; // This counts group 0 too, which holds the values that have a stated sigma.
} Calibration;

static inline const Calibration *calibration_of(const Study *study) {
  return study->plan;
}

static inline const Setup *setup_of(const Calibration *cal, const Measurement *m) {
  return &cal->setups[cal->observations[m->observation].setup];
}

// The parameters of a result are the unknowns, and then the centre and the spread of each set of
// specimens. A draw holds those, and then the value of a new specimen of each set.
static inline size_t count_parameters(const Calibration *cal) {
  return cal->nunknowns + 2 * cal->nspecimens;
}
static inline size_t centre_column(const Calibration *cal, size_t set) {
  return cal->nunknowns + 2 * set;
}
static inline size_t new_specimen_column(const Calibration *cal, size_t set) {
  return count_parameters(cal) + set;
}
static inline size_t draw_width(const Calibration *cal) {
  return count_parameters(cal) + cal->nspecimens;
}
const Setting *parameter_setting(const Calibration *cal, size_t parameter);
const char *parameter_name(const Calibration *cal, size_t parameter, Arena *arena);

// Whether the errors and spreads of the setting are taken in its logarithm.
static inline bool is_multiplicative(const Setting *s) {
  return s->distribution.family == LOG_UNIFORM || s->distribution.family == LOG_NORMAL;
}

// The value of an unknown at which a start begins. The study's `start` values go into the first
// sample.
double calibration_start(const Study *study, size_t sample, size_t unknown);

// Sets a flag for each unknown: whether the choices that the lists make in this fit leave it in
// use.
void calibration_find_used(const Study *study, size_t fit, bool *is_used);

// The values of the study's varied settings in a fit. If there are specimens, it has a row of them
// for each experiment. Those that are held out get `new_specimens`, unless that is NULL.
double *calibration_values(const Study *study, size_t fit, const double *unknowns,
                           const double *new_specimens, Arena *arena);

double tighter_rtol(double rtol); // The tolerance of a point that `is_tight`.

// The values of the varied settings of a setup's study, from the calibration_values.
void setup_values(const Study *study, const Setup *setup, const double *varied, bool is_tight,
                  double *values);
