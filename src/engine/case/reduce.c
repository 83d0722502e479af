#include "engine/case/reduce.h"

#include <math.h>

// The times do not suffice where they may miss a peak by this share of the series' size, or where
// every other one changes an integral by this share of that of the magnitude.
#define PEAK_TOLERANCE 0.05
#define INTEGRAL_TOLERANCE 0.1

// A reduction under way. Integrals follow the trapezoidal rule.
typedef struct {
  size_t count;
  double start, time, value; // The first time, and the latest with its value.
  double least, greatest, integral, of_magnitude;
} Running;

static void take_value(Running *r, double time, double value) {
  if (!r->count++)
    *r = (Running){1, time, time, value, value, value, 0, 0};
  r->integral += (time - r->time) * (value + r->value) / 2;
  r->of_magnitude += (time - r->time) * (fabs(value) + fabs(r->value)) / 2;
  r->least = fmin(r->least, value);
  r->greatest = fmax(r->greatest, value);
  r->time = time;
  r->value = value;
}

static double result_of(const Running *r, OutputKind kind) {
  if (!r->count || (kind != OUTPUT_FINAL && isnan(r->integral)))
    return NAN;
  if (kind == OUTPUT_MEAN && r->count > 1)
    return r->integral / (r->time - r->start);
  return kind == OUTPUT_MAX        ? r->greatest
         : kind == OUTPUT_MIN      ? r->least
         : kind == OUTPUT_INTEGRAL ? r->integral
                                   : r->value;
}

double reduce_rows(OutputKind kind, const double *times, const double *values, size_t count) {
  Running all = {0};
  for (size_t k = 0; k < count; k++)
    take_value(&all, times[k], values[k]);
  return result_of(&all, kind);
}

// Takes in all the times, and every other one from the first and from the second.
static Running run_through(const Study *study, const double *series, Running halves[2]) {
  // A replay has more times, but takes the study's own, and so gives the stored value.
  const double *own = study->replayed.times ? study->replayed.times : study->times;
  const double *end = own + (study->replayed.times ? study->replayed.ntimes : study->ntimes);
  Running all = {0};
  for (size_t k = 0; k < study->ntimes; k++) {
    const double time = study->times[k];
    while (own + 1 < end && *own < time)
      own++;
    if (*own != time || (time == 0 && isnan(series[k]))) // There, x / time is undefined.
      continue;
    for (size_t h = 0; h < 2; h++)
      if (!all.count || all.count % 2 == h || own + 1 == end)
        take_value(&halves[h], time, series[k]);
    take_value(&all, time, series[k]);
  }
  return all;
}

// How well the times resolve the series shows in the change when every other one is left out.
Reduced reduce_series(const Study *study, OutputKind kind, const double *series, double error,
                      MissedPeaks missed) {
  Running halves[2] = {0};
  const Running all = run_through(study, series, halves);
  const double value = result_of(&all, kind);
  if (kind == OUTPUT_FINAL || isnan(value))
    return (Reduced){value, error, true};
  const double size = fmax(all.greatest, -all.least), duration = all.time - all.start;
  const double change = all.count == 2 ? INFINITY
                                       : fmax(fabs(result_of(&halves[0], kind) - value),
                                              fabs(result_of(&halves[1], kind) - value));
  if (kind == OUTPUT_MAX || kind == OUTPUT_MIN) {
    const double miss = kind == OUTPUT_MAX ? missed.above : missed.below;
    return (Reduced){value, change + miss + error, miss <= PEAK_TOLERANCE * size + error};
  }
  const double miss = fmax(missed.above, missed.below);
  const double weight = kind == OUTPUT_INTEGRAL ? duration : 1;
  const double typical = duration > 0 ? all.of_magnitude / duration : 0;
  return (Reduced){value, change + weight * (miss + error),
                   miss <= size + error &&
                       change <= weight * (INTEGRAL_TOLERANCE * typical + error)};
}

MissedPeaks missed_peaks(const Study *study, size_t output, double *const *sources) {
  const Output *outputs = study->outputs.items;
  const double *series = sources[slot_of_output(study, output)];
  MissedPeaks missed = {0};
  for (size_t i = 0; outputs[output].kind == OUTPUT_SERIES && i < study->outputs.count; i++) {
    const OutputKind kind = outputs[i].kind;
    if ((kind == OUTPUT_MAX || kind == OUTPUT_MIN) &&
        output_is_reduction(outputs[i].name, outputs[output].name))
      *(kind == OUTPUT_MAX ? &missed.above : &missed.below) =
          fmax(0, fabs(*sources[slot_of_output(study, i)] -
                       reduce_series(study, kind, series, 0, missed).value));
  }
  return missed;
}
