// The world's bodies and contacts, as the solvers of impulses take them.
#pragma once

#include "models/rigid/world.h"

typedef struct RigidImpulses {
  ImpulseSolver solver;
  LIST(Constraint) constraints; // One for each contact.
  ConstraintGroup all;
  ImpactRules rules;
  LIST(ContactSpeeds) speeds;
  double *reported[2]; // The impulses on the items, as a Jump gives them.
  double *state;       // Room for the bodies' unknowns.
} RigidImpulses;

// Gives the solver the bodies as they were last placed, with no unhindered change.
RigidImpulses *constraints_load_bodies(RigidWorld *world);
// Gives it a constraint for each of the world's `points`, with no slack and no impulse so far.
void constraints_place(RigidWorld *world);
// Writes the solver's motions into the state.
void constraints_store_motions(const RigidWorld *world, double *y);

// Sets the forces of the world's `loads` to those of the constraints' totals, times a factor.
void constraints_sum_totals(RigidWorld *world, double factor);
// Puts the world's `loads`, which are impulses, into a jump.
void constraints_report(RigidWorld *world, Jump *jump);

// Moves the bodies as little as opens each constraint by its slack.
void constraints_close_gaps(RigidWorld *world, const ConstraintGroup *group, double *y);
