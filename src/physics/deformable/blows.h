// The forces of contact as they are put out.
//
// A contact stops a node's lumped mass m at once, where the real body would stop that layer as a
// wave crosses it. So the force on a node is parted into what the node bears for the body behind
// it, and the blow that changes its own momentum. The first is put out as it is, and the second
// over the time m / Z that the wave takes, with Z the node's impedance. The motion is not changed,
// and no momentum is lost. Nodes that bounce bear nothing in between, so all their force is spread.
#pragma once

#include "physics/deformable/collider.h"

// The contact forces on a node, or those of an obstacle on all bodies.
typedef struct {
  int owner;     // A node's number, or the capacity of nodes plus an obstacle's index.
  bool is_outer; // In the latest step it has met something other than its own body.
  // The force that is passed on to the body, in the latest step and in the one before.
  Vec3 borne, earlier_borne;
  // The force that changes the node's own momentum, as a mean over the latest step.
  Vec3 blow;
  // The impulse of earlier blows that had not been output at the start of that step, in N s.
  Vec3 owed;
  Vec3 force; // The force for the outputs, which blows_read sets.
} ForceAccount;

// Zero at first, but for what the caller sets.
typedef struct {
  Collider *collider;
  // The time over which a blow is output, in units of m / Z. With 0, blows are output as they come.
  double spread;
  bool bounces; // Whether the nodes bounce.
  double paid;  // An account that owes less than this is closed, in N s.

  LIST(ForceAccount) accounts; // The accounts that are not zero.
  int *place;                  // For each owner, its place in that list, counted from 1.
  Vec3 *sums;                  // Scratch space for each slot, which is zero between calls.
  // The start of the latest step, the length of the one before, and its own length.
  double from, earlier, step;
  // The rate at which blows are output, in 1/s, and the sum of the sizes of what is owed, in N s.
  double rate, backlog;
} Blows;

// Enters a step from the accepted state to `nodes->now`, with the collider's touches. Their forces
// have acted for the time `kick`. Leaves in each touch the force that it bears.
void blows_enter(Blows *blows, double step, double kick);

// Sets each account's `force`, at a time within the latest explicit step. If it is `immediate`,
// blows count as they come, so that the integral is the change of momentum.
void blows_read(Blows *blows, double t, bool is_immediate);
// The same under BDF, from the collider's touches at `nodes->now`. `totals` are the whole forces on
// the nodes there, or NULL for immediate blows.
void blows_read_pressed(Blows *blows, double t, const Vec3 *totals);
