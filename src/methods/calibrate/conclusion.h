// What a fit has found, in the same form for every method. All that it lacks is NaN.
#pragma once

#include "methods/calibrate/multistart.h"

typedef enum {
  FIGURE_ESTIMATE,
  FIGURE_STANDARD_ERROR,
  FIGURE_LOWER,
  FIGURE_UPPER,
  FIGURE_AT_BOUND,
  FIGURE_IDENTIFIABLE,
  NFIGURES
} ParameterFigure;

// How a posterior was sampled, and what its draws hold besides the parameters.
typedef struct {
  bool is_converged;
  double log_evidence, effective, cases, rounds;
  double too_narrow;     // By this factor, going by the residuals; 1 if they are as assumed.
  double *log_densities; // Per draw, in the normal scores.
  double *scales;        // [draws][groups]: the sigmas that are not stated.
  double *responses;     // [draws][fitted values]; NULL if they are too many to keep.
} PosteriorDraws;

typedef struct {
  double *figures[NFIGURES]; // Per parameter, in its own units.
  double *correlation;
  double *draws;                     // [draws][draw_width]
  double *fitted, *sigma, *bands[2]; // Per measurement.
  double freedom, reduced_chi_square;
  double held_out_error, held_out_coverage;
  PosteriorDraws posterior;
  const char *warnings, *notes; // A line for each. A note tells of what may be mere chance.
  const char *codes;            // Of the warnings, line for line.
} Conclusion;

// A calibration, from its starts to what it has found.
typedef struct {
  Multistart starts;
  Conclusion *conclusions; // Per fit.
  size_t ndraws;
} FitInference;

// While one fit is being concluded.
typedef struct {
  const Multistart *starts;
  const Calibration *cal;
  Evaluator *evaluator;
  size_t fit, ndraws;
  BestFit *verdict;
  Conclusion *found;
  FILE *warnings, *codes, *notes;
  bool is_tight; // Whether its cases are solved at the tighter tolerance.
  Arena *arena;  // That of the conclusion.
} Inquiry;

Conclusion conclusion_create(const Calibration *cal, size_t ndraws, Arena *arena);

// Adds a line to the fit's warnings, and one to their codes.
PRINTF_LIKE(3) void inquiry_warn(const Inquiry *inquiry, WarningCode code, const char *format, ...);

// A key for random numbers that depends only on the seed and their purpose, so that a fit keeps its
// cases when a list grows.
uint64_t inquiry_key(const Inquiry *inquiry, const char *purpose);

typedef struct {
  double value, weight;
} WeightedValue;

// Sets a parameter's mean, standard deviation and central 95% from a sample, which it sorts.
// Returns the median.
double describe_sample(Conclusion *conclusion, size_t parameter, WeightedValue *sample,
                       size_t count);
// Sets the correlations of the parameters from `first` on with all others, from the draws.
void correlate_draws(const Inquiry *inquiry, size_t first);
// Blanks the parameters that the fit's choices leave unused.
void forget_unused(const Inquiry *inquiry);
