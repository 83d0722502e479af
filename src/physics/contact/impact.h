// What the impulse law does to the motions of rigid bodies, in lasting contact and in impacts.
#pragma once

#include "physics/contact/impulse.h"

// Gives static friction to the points that slip by less than `still`, in m/s, and sliding friction
// to the others. Their speeds go to `speeds`, unless that is NULL.
void impulses_take_stock(const ConstraintGroup *group, double still, ContactSpeeds *speeds);

// Adds the unhindered changes and the impulses to the motions, and the impulses to each `total`. A
// point that static friction fails to hold has sliding friction. False if no impulses were found.
bool impulses_push(ImpulseSolver *solver, const ConstraintGroup *group, double still);

typedef struct {
  double still, dead; // m/s: a slower point is at rest; there is no slower approach or rebound.
  int most_rounds;
  ConstraintGroup struck; // Room to work in.
  LIST(double) slacks;
} ImpactRules;

// Lets the points collide that approach faster than `dead` and their slack. The bodies must have no
// unhindered change. Returns the number of rounds that it took, or -1 if no impulses were found.
int impulses_collide(ImpulseSolver *solver, const ConstraintGroup *all, ImpactRules *rules);
