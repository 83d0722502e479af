// The choice between events, which are exact, and time steps, which suit many bodies.
#pragma once

#include "models/rigid/world.h"

// Unless the study chooses, so many bodies take events whatever those cost. Under impulses the cost
// rises sooner, since all bodies that touch are solved for together.
enum { MOST_BODIES_FOR_EVENTS = 8, MOST_UNDER_IMPULSES = 5 };

// Whether a corner or an edge may rub on several things at once under impulses. Those are then
// ill-conditioned, and often not unique.
bool may_wedge(const RigidWorld *world);

// Sets `is_stepped` in the world's tolerances, and `is_on_trial` in its layout.
void stepping_choose(RigidWorld *world);
// Counts a step of a trial of events, and gives the trial up if they are not worth their cost.
void stepping_judge(RigidWorld *world, double t);
// NULL, or why time steps cannot serve the study.
Objection stepping_refusal(const RigidWorld *world);
