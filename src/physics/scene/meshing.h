// The ten-node mesh of each body of a scene: read or built in, fitted to the problem, and made
// finer when the engine checks a case.
//
// A model of finite elements builds its meshes from `mesh_plan`. If `meshing_is_surveyed`, it also
// hands over each placed mesh, and lets the survey look at its solution.
#pragma once

#include "physics/scene/fitting.h"
#include "physics/scene/landing.h"
#include "physics/scene/survey.h"

enum { MAX_REFINEMENTS = 3 };

typedef struct {
  BodySurvey survey;                  // Of the latest solve that was surveyed.
  const bool *marks[MAX_REFINEMENTS]; // The cells that each refinement cuts.
  uint64_t key;                       // Of all the marks.
} BodyMeshing;

// What the engine shares with a model's meshes, through the Scene.
typedef struct Meshing {
  double last_time;
  unsigned needs;         // Of all the study's outputs.
  const Scene *reference; // In a fit or a derivative, the case that lays out the lattices; or NULL.

  Arena *arena;        // Of the check. It is NULL unless the solve is to be surveyed.
  BodyMeshing *bodies; // NULL until a body has been surveyed.
  int nrefinements;
  size_t nfiner_cells; // Of all the bodies, after the latest of those.
} Meshing;

typedef struct {
  const Mesh *file; // NULL for a built-in shape.
  double mesh_scale;
  Landing landing; // Of the file, in its units.
  LatticePlan lattice;
  const bool *const *marks;
  int nrefinements;
  uint64_t key; // Plans with one key and one file give the same mesh.
} MeshPlan;

MeshPlan mesh_plan(const Scene *scene, size_t body, const SceneOutliner *outliner);
// The mesh is in the body's own frame, and shares no memory with the plan.
int mesh_plan_build(const MeshPlan *plan, Arena *arena, Mesh *mesh, Error *err);

// Flags the cells of a region that has its own material, given its vertices. Fails if there are
// none, or if the region's bounds cut through cells that the program chose.
int meshing_select_material(const Scene *scene, const VolumeShape *shape, const SceneItem *region,
                            const Mesh *mesh, const bool *vertices, bool *cells, Error *err);

static inline bool meshing_is_surveyed(const Scene *scene) {
  return scene->meshing->arena;
}
// The mesh must stand where the body starts. Unless the check keeps the survey, it is in the arena.
BodySurvey *meshing_survey(const Scene *scene, size_t body, const Mesh *placed,
                           const double *moduli, Arena *arena);

// For the engine: the next solve gets finer meshes, as `survey_mark` says. Returns the least share
// of a body's roughness that they cut. That is 0, and nothing changes, if the latest solve was not
// surveyed or had no strain.
double meshing_refine(const Scene *scene, double growth);
// These are of the latest solve that was surveyed.
size_t meshing_count_cells(const Scene *scene);
bool meshing_is_exact(const Scene *scene);
