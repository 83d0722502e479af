// The part of a check that solves a case again on finer meshes. It only adds to the errors: the
// values that are stored, and the status, stay those of the case's own mesh.
#pragma once

#include "engine/case/attempt.h"
#include "physics/scene/meshing.h"

// One output on the case's own mesh, and on each finer one.
typedef struct {
  double sizes[1 + MAX_REFINEMENTS];   // Its greatest magnitude.
  double changes[1 + MAX_REFINEMENTS]; // Its greatest difference from the first.
  bool is_noise;
} OutputTrend;

typedef struct {
  const Scene *scene; // NULL if the case has no meshes that could be refined.
  BodySurvey own;     // The survey of the first body, on the case's own mesh.
  OutputTrend *trends;
  int nlevels;  // The finer meshes that have been solved.
  double cover; // The share of the solution's roughness that the first refinement covers.
  // In cells times explicit steps: what finer meshes may still take, and what the latest took.
  double work_left, work;
  bool has_failed;
} MeshCheck;

// Call this before the first solve of any case. If it is to be checked, that solve is surveyed.
void mesh_check_reset(MeshCheck *check, Runner *runner);
// Call this after that solve. It sets the budget, and those at other tolerances are not surveyed.
void mesh_check_pause(MeshCheck *check, const Attempt *first);

// Sets the scene up for a solve on the next finer mesh. Returns false if none is needed.
bool mesh_check_refine(MeshCheck *check, Runner *runner);
SolverOptions mesh_check_options(const MeshCheck *check, const Runner *runner);
// Takes in that solve, which may have failed, or be NULL if it was lost.
void mesh_check_add(MeshCheck *check, Runner *runner, const Attempt *finer);
// Adds to the errors. Returns false, with NaN for them, if nothing at all has been checked.
bool mesh_check_finish(const MeshCheck *check, const Runner *runner, double *errors);
