// How a study makes a drive, and sets it up for each case.
#pragma once

#include "base/drive/drive.h"
#include "base/drive/tape.h"

// The index in a DriveState of a name such as "velocity_z", or -1.
int drive_state_index(const char *name);

// The drive takes over the tape, on which `components` are terms. `body` is the one that it senses.
Drive *drive_create(Tape tape, const Term *components, Shape shape, DriveKind kind, size_t body);
// For messages. The name must outlast the drive.
void drive_name(Drive *drive, int component, const char *name);

// Reads the constants of a case, and surveys the whole run. Fails if a component is not finite at
// some time, or if a motion jumps; `component` is then the one to blame.
int drive_bind(Drive *drive, const double *slots, double last_time, int *component, Error *err);

// The values that a component was seen to take in that survey.
Interval drive_values_met(const Drive *drive, int component);
