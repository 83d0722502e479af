// One case of a model of moving meshes: its bodies, obstacles and regions, put together. The model
// adds what holds the bodies together, and makes a MeshStage the first member of its case, so
// that the callbacks below serve it. To build one:
//
//   stage_open, stage_reserve for each body, stage_allocate;
//   for each body, stage_place and its masses and cells; stage_close;
//   and unless it is only inspected, `motion.interior`, the impedances and stage_complete.
#pragma once

#include "physics/deformable/keys.h"
#include "physics/deformable/motion.h"

#define STAGE_RTOL 1e-5 // The default rtol.

// The higher bits are the model's own. Stored cases hold the bits, so a name stays in its place
// even if it is no longer set.
enum { WARN_TOUCHES_ITSELF = 1 };
#define STAGE_WARNINGS "starts_touching_itself", "held_collision", "unresolved_motion"

// What a region holds.
typedef struct {
  Indices nodes;
  bool *has_node;   // The same by node, once an output has asked.
  LIST(Face) faces; // They are listed only if the region is loaded.
} Members;

typedef struct {
  Motion motion; // It comes first, so that its callbacks can take a stage as `self`.
  Cells cells;
  const StageParams *params;
  // Copies of the model's parameters, which get the automatic values.
  StageParams **bodies;
  double *sizes; // The longest side of the box round each body.
  Layout *layout;

  // Optional, set by the model: whether a region bears a load, which is then spread over its faces.
  bool (*is_loaded)(const void *region);
  Members *members; // There is one for each region.
  Course *courses;
  size_t ncourses;
  bool has_abutment; // Whether a roller holds nodes along an axis on which a region is moved.
  bool *is_measured; // A flag for each node that exists at the start.

  unsigned warnings;
  bool starts_pressed; // Whether a given contact distance is wider than a gap at the start.
  // Under BDF: the most that a free node has moved or is expected to, in the usual tolerances; and
  // the share of those that is in force.
  double most_motion, tolerance_share;
  double fracture_time; // The time of the first break, or NaN until then.
  size_t nbroken;
} MeshStage;

// The checks across these parameters, and those of the scene.
int stage_check(const StageParams *params, const char **culprit, Error *err);

void stage_open(MeshStage *stage, const StageParams *params, size_t params_size, Arena *arena);
// `size` is the longest side of the box round the body; `spare` nodes may be split off it.
void stage_reserve(MeshStage *stage, size_t body, size_t nodes, size_t spare, double size);
void stage_allocate(MeshStage *stage);
// Moves the vertices from their rest to where they start, and sets the nodes from `first` on.
// `center` is the point of the mesh that `initial_position` means.
void stage_place(MeshStage *stage, int body, size_t first, const Vec3 *center, Mesh *mesh);
// Applies the regions to the bodies as `placed`, adds the obstacles, and checks the start.
int stage_close(MeshStage *stage, const Mesh *placed, const char **culprit, Error *err);

// The greatest acceleration that the loads give.
double stage_acceleration(const MeshStage *stage);
// The greatest speed that the study gives a node, a drive or an obstacle.
double stage_given_speed(const MeshStage *stage);
// That speed, or what a fall by the scene's size gives.
double stage_typical_speed(const MeshStage *stage);
// The given speed, or that of a fall onto whatever is nearest.
double stage_striking_speed(const MeshStage *stage);

// From these come the tolerances, the automatic values of contact and the method.
typedef struct {
  double speed; // m/s
  // The least change of a length that matters, in m. It may be infinite.
  double stretch;
  double wave_speed;    // m/s
  double elastic_limit; // The least strain at which a continuum yields or breaks.
  double strictness;    // The factor by which the tolerances are tighter than usual.
} TypicalScales;

// `params` are those that `create` was given. They get the automatic values of the first body.
void stage_complete(MeshStage *stage, TypicalScales typical, double rtol, Layout *layout,
                    void *params, size_t params_size);
// Private to this folder. Tightens the tolerances and steps as if rtol were multiplied by `share`.
void stage_tighten(MeshStage *stage, double share);

// The parts of `jump` before and after a model breaks its bodies, and that of `monitor`.
void stage_begin_mode(MeshStage *stage, double t, const double *y);
void stage_count_breaks(MeshStage *stage, size_t count, double t);
double stage_monitor(MeshStage *stage, double t, const double *y, unsigned *warnings);

void stage_sense(void *self, double t, const double *y, size_t body, unsigned senses,
                 DriveState *state);
void stage_start(void *self, double *y);
Frame stage_frame(void *self, Arena *arena);
size_t stage_count_nodes(void *self);
void stage_place_nodes(void *self, double t, const double *y, double *positions);
void stage_date_triangles(void *self, double *starts, double *ends);

#define STAGE_CALLBACKS                                                                            \
  .default_rtol = STAGE_RTOL, .start = stage_start, .sense = stage_sense,                          \
  .mesh = {motion_commit, motion_rate, motion_solve, motion_veto, motion_march},                   \
  .frame = stage_frame, .count_nodes = stage_count_nodes, .place_nodes = stage_place_nodes,        \
  .date_triangles = stage_date_triangles
