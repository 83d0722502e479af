// Plans and builds the mesh of a body, and refines it for the check of a case.
#include "physics/scene/meshing.h"

#include "base/hash.h"
#include "physics/mesh/facets.h"
#include "physics/mesh/quadratic.h"

// On the plane that it strikes hardest.
static Landing landing_of_file(const Scene *scene, size_t body, const SceneOutliner *outliner,
                               double last_time) {
  Landing hardest = {0};
  for (size_t i = 0; i < scene->obstacles.count; i++) {
    const Landing own = landing_on(scene, body, i, outliner, last_time);
    hardest = own.depth > hardest.depth ? own : hardest;
  }
  hardest.depth /= outliner->body(scene, body).mesh_scale;
  return hardest;
}

MeshPlan mesh_plan(const Scene *scene, size_t body, const SceneOutliner *outliner) {
  const Meshing *meshing = scene->meshing;
  const BodyOutline outline = outliner->body(scene, body);
  const Scene *reference = meshing->reference ? meshing->reference : scene;
  MeshPlan plan = {.nrefinements = meshing->nrefinements};
  if (outline.shape.shape == VOLUME_MESH) {
    plan.file = outline.file;
    if (outline.refines_file)
      plan.landing = landing_of_file(reference, body, outliner, meshing->last_time);
    plan.key = hash_bytes(bits_of(plan.mesh_scale = outline.mesh_scale), &plan.landing,
                          sizeof plan.landing);
  } else {
    plan.lattice = lattice_fit(scene, reference, body, outliner, meshing->last_time);
    plan.key = hash_bytes(HASH_START, &plan.lattice, sizeof plan.lattice);
  }
  if (plan.nrefinements) {
    plan.marks = meshing->bodies[body].marks;
    plan.key = hash_random(plan.key, meshing->bodies[body].key);
  }
  return plan;
}

// It is cut before it is scaled, so that the cases of a fit get the same cells.
static bool refine_landing(const MeshPlan *plan, Arena *arena, Mesh *mesh) {
  if (!(plan->landing.depth > 0))
    return false;
  SCOPED Arena scratch = {0};
  Mesh own = quadratic_mesh(plan->file, &scratch);
  if (!landing_refine(&plan->landing, &own, &scratch))
    return false;
  *mesh = mesh_scaled(&own, plan->mesh_scale, arena);
  return true;
}

static int build_unchecked(const MeshPlan *plan, Arena *arena, Mesh *mesh, Error *err) {
  if (refine_landing(plan, arena, mesh))
    return 0;
  SCOPED Arena scratch = {0};
  Mesh coarser;
  if (plan->file)
    coarser = mesh_scaled(plan->file, plan->mesh_scale, &scratch);
  else if (lattice_create(&plan->lattice, &scratch, &coarser, err))
    return -1;
  // Facets in place of a round face are an error of the mesh too. Were they kept, each kink between
  // two of them would have a stress without a limit.
  if (plan->file && plan->nrefinements && !coarser.ncurved_edges)
    mesh_round_facets(&coarser, NULL, &scratch);
  *mesh = quadratic_mesh(&coarser, arena);
  return 0;
}

int mesh_plan_build(const MeshPlan *plan, Arena *arena, Mesh *mesh, Error *err) {
  SCOPED Arena scratch = {0};
  if (build_unchecked(plan, plan->nrefinements ? &scratch : arena, mesh, err))
    return -1;
  for (int level = 0; level < plan->nrefinements; level++) {
    const Mesh coarser = *mesh;
    *mesh = quadratic_refine(&coarser, plan->marks[level],
                             level + 1 < plan->nrefinements ? &scratch : arena);
  }
  return 0;
}

// Whether the study has left the cells to the program, and they are not those of the check.
static bool is_automatic(const Scene *scene, const VolumeShape *shape) {
  return shape->shape != VOLUME_MESH && !shape->resolution && !scene->meshing->nrefinements;
}

int meshing_select_material(const Scene *scene, const VolumeShape *shape, const SceneItem *region,
                            const Mesh *mesh, const bool *vertices, bool *cells, Error *err) {
  if (region_select_tetrahedra(region, mesh, vertices, cells, err))
    return -1;
  return is_automatic(scene, shape) ? region_check_bounds(region, mesh, cells, err) : 0;
}

BodySurvey *meshing_survey(const Scene *scene, size_t body, const Mesh *placed,
                           const double *moduli, Arena *arena) {
  Meshing *meshing = scene->meshing;
  if (!meshing->arena) {
    BodySurvey *own = ARENA_NEW(arena, BodySurvey, 1);
    *own = survey_of_body(placed, moduli, arena);
    return own;
  }
  if (!meshing->bodies)
    meshing->bodies = ARENA_NEW(meshing->arena, BodyMeshing, scene->bodies.count);
  meshing->bodies[body].survey = survey_of_body(placed, moduli, meshing->arena);
  return &meshing->bodies[body].survey;
}

size_t meshing_count_cells(const Scene *scene) {
  size_t count = 0;
  for (size_t b = 0; scene->meshing->bodies && b < scene->bodies.count; b++)
    count += scene->meshing->bodies[b].survey.mesh.ntetrahedra;
  return count;
}

bool meshing_is_exact(const Scene *scene) {
  bool is_exact = true;
  for (size_t b = 0; scene->meshing->bodies && b < scene->bodies.count; b++)
    is_exact = is_exact && survey_is_exact(&scene->meshing->bodies[b].survey);
  return is_exact;
}

double meshing_refine(const Scene *scene, double growth) {
  Meshing *meshing = scene->meshing;
  double share = INFINITY;
  size_t nfiner = 0;
  for (size_t b = 0; meshing->bodies && b < scene->bodies.count; b++) {
    BodyMeshing *body = &meshing->bodies[b];
    const size_t ncells = body->survey.mesh.ntetrahedra;
    const SurveyMarks marks = survey_mark(&body->survey, scene, b, growth, meshing->arena);
    body->marks[meshing->nrefinements] = marks.cells;
    body->key = hash_bytes(hash_random(body->key, ncells), marks.cells, ncells * sizeof(bool));
    nfiner += marks.ncells;
    share = marks.share > 0 ? fmin(share, marks.share) : share;
  }
  if (isinf(share))
    return 0;
  meshing->nrefinements++;
  meshing->nfiner_cells = nfiner;
  return share;
}
