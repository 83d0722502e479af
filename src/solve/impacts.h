// Impacts of a body that never overlaps the plane z = 0.
//
// One starts when force_z rises above the threshold, and ends when it falls below for good. A lull
// in which the gap does not double is chatter, and does not end it.
#pragma once

#include "solve/probe.h"

enum { IMPACT_TIME, IMPACT_SPEED, IMPACT_RESTITUTION, IMPACT_DURATION, IMPACT_VALUES };
enum { MAX_STORED_IMPACTS = 1000 };

extern const Signal impact_signals[];

typedef struct {
  double (*values)[IMPACT_VALUES]; // NaN where an impact has not ended
  size_t nstored, count;

  size_t force, gap, velocity; // indices of the signals
  unsigned needs;
  enum { APART, PRESSING, LULL } phase;
  bool recording;     // the present contact is the last stored impact
  double parting_gap; // where the lull began
} Impacts;

// Whether the model has the signals that impacts are found from.
bool impacts_apply(const Model *model);

Impacts impacts_start(Probe *probe);
void impacts_advance(Impacts *impacts, Probe *probe);
