// What the drives of a case ask of its steps: events at their switches, and limits that let no
// pulse slip through. Models need do nothing about either.
#pragma once

#include "base/drive/schedule.h"

typedef struct Stepper Stepper;

typedef struct {
  double time; // When the motion last changed a switch of the drive.
  int hasty;   // How many such changes have each come just after the one before.
} SwitchRecord;

typedef struct {
  Drives drives;
  size_t nguards;        // They follow the model's own.
  double until;          // The next event that is known in advance, or infinity.
  double load_until;     // The same, of the drives whose values may jump.
  SwitchRecord *records; // For each drive, if any has guards.
  double swing;          // The time between the last two changes of the drive that changed last.
  double stride;         // The longest step of a mesh so far.
  double allowed;        // The longest next step of a march that its switches allow.
  bool is_held_back;     // Whether that limit set its latest step.
} Driving;

void driving_start(Stepper *stepper);
// Takes the drives through an event, before the model's jump.
Jump driving_enter(Stepper *stepper);
void driving_guards(const Stepper *stepper, double t, const double *y, double *guards);
// Whether a guard may dip below zero and come back between these times of the latest step.
bool driving_may_dip(Stepper *stepper, double from, double to);
// Shortens the stepper's limits on its next step.
void driving_limit(Stepper *stepper);
void driving_stop(Stepper *stepper);
// A clause that names the formulas which may have caused the latest objection. It may be empty.
const char *driving_advice(const Stepper *stepper);

// The state that a drive's formulas read. It is zero if they read none.
DriveState driving_sense(const Model *model, void *self, const Drive *drive, double t,
                         const double *y);
