// What a subset simulation gives for each value of the lists, in its result file and its report.
#pragma once

#include "engine/report/summary.h"

enum {
  RARE_PROBABILITY,
  RARE_LOWER,
  RARE_UPPER,
  RARE_VARIATION,
  RARE_FAILED,
  RARE_ANCESTORS,
  RARE_LEVELS,
  RARE_HIDDEN,
  NRARE_FIGURES
};
extern const Field subset_figures[NRARE_FIGURES];

// Adds the table `probabilities`.
Summarise subset_summarise;
