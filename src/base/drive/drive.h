// A drive is a parameter that follows time, by a formula or a measured history. This is what a
// model needs of one. docs/drives.md describes drives as users see them.
//
// A model marks the parameter's row with DRIVEN (base/rows.h), and keeps a `const Drive *` beside
// its numbers. The pointer is NULL unless the study drives some component, and one Drive stands for
// all components. The numbers then hold the values at time 0, or 0 where those rest on the motion.
//
// The solver ends steps at a drive's rows and switches, and keeps them short enough to miss no
// pulse. At a switch it calls the model's `jump`, if there is one. Before that call a drive gives
// the values on the near side of the switch, and from that call on those on the far side.
#pragma once

#include "base/model.h"

// The parts of a DriveState that the formulas read, as bits. It is 0 for a drive of time alone.
enum { SENSES_POSITION = 1, SENSES_VELOCITY = 2, SENSES_ROTATION = 4, SENSES_ANGULAR_VELOCITY = 8 };
unsigned drive_senses(const Drive *drive);

// These write all components of the parameter, or nothing if `drive` is NULL. So the caller may
// fill in the constant values first. `state` may be NULL if the drive senses nothing.
void drive_value(const Drive *drive, double t, const DriveState *state, double *value);
// The solver follows the switches of one body. This is for others that share its drive: each switch
// is as the given state has it.
void drive_value_unheld(const Drive *drive, double t, const DriveState *state, double *value);
// For DRIVEN_MOTION alone. The derivatives are exact, and either array of them may be NULL.
void drive_motion(const Drive *drive, double t, double *value, double *rate, double *acceleration);

// The drives of the four cases in a pack, which `lanes_copy_in` can copy. Any may be NULL.
typedef struct {
  const Drive *of[LANES];
} DriveLanes;
typedef struct {
  Lanes position[3], velocity[3], rotation[9], angular_velocity[3];
} DriveStateLanes;

static inline void drive_state_of_first_lane(const DriveStateLanes *lanes, DriveState *state) {
  for (size_t i = 0; i < sizeof *state / sizeof(double); i++)
    ((double *)state)[i] = ((const Lanes *)lanes)[i][0];
}

static inline DriveLanes drive_in_all_lanes(const Drive *drive) {
  return (DriveLanes){{drive, drive, drive, drive}};
}
// The same for each lane, with the same bits. A lane without a drive keeps the values that it had.
void drive_value_lanes(const DriveLanes *drives, const Lanes *t, const DriveStateLanes *state,
                       Lanes *value);
void drive_motion_lanes(const DriveLanes *drives, const Lanes *t, Lanes *value, Lanes *rate,
                        Lanes *acceleration);

// Upper bounds on Euclidean norms over a span of time. All are 0 if the drive is NULL. Components
// that rest on the motion are left out.
typedef struct {
  double value;              // Of the parameter itself.
  double change;             // Of its difference from the value at the start of the span.
  double rate, acceleration; // For DRIVEN_MOTION alone. A jump of the rate at a switch is left out.
} DriveBounds;

// Over the whole run. It costs nothing.
DriveBounds drive_bounds(const Drive *drive);
// From one time to another. It is tighter, and costs as much as about ten evaluations.
DriveBounds drive_bounds_within(const Drive *drive, double from, double to);
// Bounds on one component over the whole run. They are within 5% of its range.
void drive_range(const Drive *drive, int component, double *least, double *greatest);
// For scales: writes the value of each component that is farthest from 0, or nothing for NULL.
void drive_peak(const Drive *drive, double *value);
double drive_last_time(const Drive *drive); // Of the run.
// Whether that component is a formula or a history, rather than a constant. False for NULL.
bool drive_varies(const Drive *drive, int component);
