// What a study is fitted to. Its ranges are the unknowns, its lists give one fit per value, and its
// samples are the starts. It runs no cases of its own: each experiment is a study that does.
#pragma once

#include "base/text/header.h"
#include "study/study.h"

typedef enum { FIT_LEAST_SQUARES, FIT_CMA_ES, FIT_POSTERIOR } FitMethod;

#define ALL_EXPERIMENTS SIZE_MAX

// A coordinate of the search.
typedef struct {
  const Setting *setting;
  const char *name;  // The setting's, or "friction[2]" for that of one experiment.
  size_t varied;     // The setting's place among the varied ones.
  size_t experiment; // ALL_EXPERIMENTS if they share it.
} Unknown;

// The unknowns that `per: experiment` makes of a setting: one for each experiment that is fitted.
typedef struct {
  size_t first, count;
} Specimens;

// An output that is measured.
typedef struct {
  const char *name, *units;
  const char *sure_units; // Those that the model states; "1" for a formula or a command.
  size_t group; // of its values that have no sigma, from 1: they share one with the same units
} Quantity;

// A row of a data file.
typedef struct {
  size_t setup;
  int line;
  double time; // NaN if it has none
} Observation;

// A cell of it.
typedef struct {
  size_t observation, quantity;
  size_t slot;         // of the output, in its experiment's study
  size_t time, impact; // indices
  double value, sigma; // the latter NaN if it is not stated
  double share;        // Of a relative sigma, which is then at least `sigma`; else 0.
} Measurement;

// The rows of an experiment that share their conditions, and so a case.
typedef struct {
  size_t experiment;
  size_t sample;       // in the experiment's study, whose table holds the conditions
  size_t first, count; // of its measurements
  uint64_t stamp;      // of its conditions, and of what is measured when.
} Setup;

typedef struct {
  int method; // A FitMethod.
  int draws;
  Unknown *unknowns; // in the study's order
  Specimens *specimens;
  bool *is_held_out; // per experiment
  Quantity *quantities;
  Observation *observations; // in the files' order
  Setup *setups;
  Measurement *measurements; // by setup and time, so that the order of the rows changes no bit
  size_t nunknowns, nspecimens, nquantities, nobservations, nsetups, nmeasurements;
  size_t nfitted_setups, nfitted; // The setups and measurements that are held out follow these.
  size_t ngroups;                 // with group 0, of the values that have a sigma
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

// Whether errors and spreads are taken in its logarithm.
static inline bool is_multiplicative(const Setting *s) {
  return s->distribution.family == LOG_UNIFORM || s->distribution.family == LOG_NORMAL;
}

// Where a search begins. The `start` values go into the first sample.
double calibration_start(const Study *study, size_t sample, size_t unknown);

// Sets a flag for each unknown: whether the choices that the lists make in this fit leave it in
// use.
void calibration_find_used(const Study *study, size_t fit, bool *is_used);

// The values of the study's varied settings in a fit. If there are specimens, it has a row of them
// for each experiment. Those that are held out get `new_specimens`, unless that is NULL.
double *calibration_values(const Study *study, size_t fit, const double *unknowns,
                           const double *new_specimens, Arena *arena);

double tighter_rtol(double rtol); // that of the points that are `is_tight`

// The values of the varied settings of a setup's study, from the calibration_values.
void setup_values(const Study *study, const Setup *setup, const double *varied, bool is_tight,
                  double *values);
