// A chart is a transformation of the normal scores in which a ridge of the posterior may be
// straight. If the data fix a sum of unknowns, the ridge is straight in their values. If they fix a
// product of powers, it is straight in their logarithms.
#pragma once

#include <stddef.h>

// How one coordinate follows from the share p of the prior that lies below a score.
typedef struct {
  enum {
    CHART_SCORE,
    CHART_SHARE,    // The coordinate is p.
    CHART_LOGARITHM // It is log(offset + p).
  } kind;
  double offset;
} ChartAxis;

// The score of a coordinate that lies beyond its range. Such a point has no weight.
#define OFF_THE_CHART 30.0

// Both take an axis for each of d coordinates, or NULL for the scores, and work in place. The first
// returns the logarithm of its Jacobian, or infinity for a point that is off the chart.
double chart_from_scores(const ChartAxis *chart, size_t d, double *point);
void chart_to_scores(const ChartAxis *chart, size_t d, double *point);
