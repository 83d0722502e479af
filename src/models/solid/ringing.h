// Stresses without the ringing of the mesh.
//
// A flat landing or a sudden load starts a wave whose front is sharper than any cell. The mesh
// answers with swings of about two cells' length, which overshoot the front by 25 to 85% however
// small the cells are. So stresses are read as means over the time in which a wave crosses their
// cell. That error does vanish with the size of the cells, and the motion stays as it is.
#pragma once

#include "models/solid/elements.h"

// With the elements observed at the start. `speed` is the greatest jump of velocity that the scene
// may bring. No stress is corrected by more than that of such a front.
struct Ringing *ringing_create(const Elements *elements, double speed);
// With the elements observed at t, which becomes the start of the next step.
void ringing_commit(Elements *elements, double t);
// The stresses at the points of a batch, with the elements observed at a time t within the step.
void ringing_read(const Elements *elements, const Patch *patch, size_t batch, double t,
                  BatchStresses *stresses);
