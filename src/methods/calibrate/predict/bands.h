// Prediction bands: the intervals within which a new measurement would fall 95 times in 100.
#pragma once

#include "methods/calibrate/conclusion.h"

// The noise of a new measurement.
typedef struct {
  const Fit *data;
  const double *scales; // For each draw and group, the factor by which its sigmas are multiplied.
  size_t stride;        // From one draw's scales to the next; 0 if all share them.
  const QuantityNoise *quantities; // It is NULL if the noise is just as the sigmas say.
  double inflation; // This factor gives a normal distribution the interval of Student's t.
} NoiseLaw;

// The standard deviation of measurement i, in a draw in which the model gives `fitted`.
double noise_of(const NoiseLaw *law, size_t draw, size_t i, double fitted);

// The scales of the groups under these weights of a response. A group with no values has 0.
double *find_scales(const Fit *data, const double *response, const double *weights, Arena *arena);

// Sets the mean, sigma and band of the measurements from `first` to before `end`, from the
// responses of the first so many draws. Those that are NULL are left out.
void bands_from_draws(Conclusion *conclusion, const NoiseLaw *law, const double *const *responses,
                      size_t count, size_t first, size_t end);

// Runs the experiments that are held out, under some of the draws, and scores them. With `centre`,
// a row like a draw, the fitted values are those of that. Returns false if a case is pending.
bool predict_held_out(const Inquiry *inquiry, const NoiseLaw *law, const double *centre);
