// The list of a case's impacts. A model's jumps report them, or else they are found from its
// signals.
//
// That is for a body that never overlaps the plane z = 0. An impact then starts when force_z rises
// above the threshold, and ends when it falls below for good. A soft body's underside rings, and
// may let go several times in one landing. So a lull is chatter unless the body flies: its gap
// doubles, and its centre rises and then falls.
#pragma once

#include "solver/probe.h"

enum { IMPACT_TIME, IMPACT_SPEED, IMPACT_RESTITUTION, IMPACT_DURATION, IMPACT_VALUES };
enum { MAX_STORED_IMPACTS = 1000 };

extern const Signal impact_signals[];

typedef struct {
  double (*values)[IMPACT_VALUES]; // NaN where an impact has not ended
  size_t nstored, count;
  size_t nfirm;   // The count at the latest impact that was not negligible beside the fastest.
  double fastest; // In m/s.

  double duration; // so far, of one that jumps report

  size_t force, gap, velocity; // indices of the signals
  unsigned needs;
  bool pressing;
  bool recording; // the present contact is the last stored impact
  // Of the present lull.
  double parting_time, parting_gap, parting_velocity;
  bool has_cleared, has_risen;
} Impacts;

// Whether the model has impacts of either kind.
bool impacts_apply(const Model *model);

void impacts_jump(Impacts *impacts, const Probe *probe, Jump jump, double elapsed);
// What the jump adds to the integral of that component of a signal.
double impacts_impulse(const Problem *problem, const Jump *jump, size_t signal);

Impacts impacts_start(Probe *probe);
void impacts_advance(Impacts *impacts, Probe *probe);
