// Puts a case together: it meshes and places the bodies, and sets up their elements.
#include "models/solid/system.h"

#include "models/solid/fracture.h"
#include "models/solid/materials.h"
#include "models/solid/outline.h"
#include "models/solid/outputs.h"
#include "models/solid/ringing.h"
#include "models/solid/scales.h"
#include "physics/mesh/quadratic.h"

enum { NODE_WORK = 3 }; // A node costs about as much as so many nodes of springs.

static const SolidParams *body_of(const SolidSystem *s, size_t body) {
  return (const SolidParams *)s->stage.bodies[body];
}

// That of the nodes' masses, were the density the same everywhere.
KERNEL static void find_centroid(const Mesh *mesh, Vec3 *centroid) {
  Vec3 moment = {0};
  double total = 0;
  for (size_t t = 0; t < mesh->ntetrahedra; t++) {
    int nodes[TET10_NODES];
    Vec3 x[TET10_NODES], mean = {0}, tangents[TET10_POINTS][3];
    quadratic_nodes(mesh, t, nodes);
    for (int a = 0; a < TET10_NODES; a++)
      mean += tet10_mass_share(a) * (x[a] = vec3_load(mesh->vertices[nodes[a]]));
    tet10_tangents(x, tangents);
    for (int p = 0; p < TET10_POINTS; p++) {
      const double weight = det(mat3(tangents[p][0], tangents[p][1], tangents[p][2]));
      moment += weight * mean;
      total += weight;
    }
  }
  *centroid = moment / total;
}

static void survey_body(SolidSystem *s, size_t body, const Mesh *mesh,
                        const SolidMaterial *const *cell_materials) {
  SCOPED Arena scratch = {0};
  double *moduli = ARENA_NEW(&scratch, double, mesh->ntetrahedra);
  for (size_t t = 0; t < mesh->ntetrahedra; t++)
    moduli[t] = cell_materials[t]->law.young_modulus;
  s->surveys[body] =
      meshing_survey(&s->stage.params->scene, body, mesh, moduli, s->stage.motion.nodes.arena);
}

// What is known of the bodies while a case is put together.
typedef struct {
  Arena *arena;
  Mesh *meshes; // As they start.
  int **cells;  // Of each tetrahedron of those.
} Assembly;

// Regions are selected where the body starts, so its place cannot depend on their densities.
static int add_body(SolidSystem *s, size_t body, size_t first, const Assembly *parts,
                    const char **culprit, Error *err) {
  const Scene *scene = &s->stage.params->scene;
  const Nodes *n = &s->stage.motion.nodes;
  Mesh *mesh = &parts->meshes[body];
  Vec3 center = {0};
  if (body_of(s, body)->volume.shape == VOLUME_MESH)
    find_centroid(mesh, &center);
  stage_place(&s->stage, (int)body, first, &center, mesh);
  SCOPED Arena scratch = {0};
  const SolidMaterial **cell_materials =
      ARENA_NEW(&scratch, const SolidMaterial *, mesh->ntetrahedra);
  if (materials_assign(scene, body, mesh, s->stage.sizes[body], n->arena, cell_materials, culprit,
                       err))
    return -1;
  materials_complete(&((SolidParams *)s->stage.bodies[body])->material, s->stage.sizes[body]);
  parts->cells[body] = ARENA_NEW(parts->arena, int, mesh->ntetrahedra);
  elements_add(&s->elements, (int)body, (int)first, mesh, cell_materials, parts->cells[body]);
  if (s->surveys)
    survey_body(s, body, mesh, cell_materials);
  *culprit = scene->bodies.items[body].key;
  for (size_t i = first; i < first + mesh->nvertices; i++)
    if (!isnormal(n->mass[i]) || n->mass[i] < 0)
      return error_set(err, "body '%s': the masses of its nodes are beyond the range of numbers",
                       scene->bodies.items[body].name);
  return 0;
}

static bool is_loaded(const void *values) {
  const SolidRegion *region = values;
  return region->pressure != 0 || region->pressure_drive || region->common.force_drive ||
         norm(vec3_load(region->common.force)) > 0;
}

static const SolidRegion *region_of(const MeshStage *stage, size_t region) {
  return stage->params->scene.regions.items[region].values;
}

static bool has_pressure(const MeshStage *stage, size_t region) {
  return region_of(stage, region)->pressure != 0 || region_of(stage, region)->pressure_drive;
}

static int check_pressures(const MeshStage *stage, const char **culprit, Error *err) {
  const SceneList regions = stage->params->scene.regions;
  for (size_t r = 0; r < regions.count; r++) {
    *culprit = regions.items[r].key;
    if (has_pressure(stage, r) && !stage->members[r].faces.count)
      return error_set(err, "region '%s' has a pressure, but holds no whole triangle",
                       regions.items[r].name);
  }
  return 0;
}

static int assemble(SolidSystem *s, const SolidParams *p, Arena *arena, Assembly *parts,
                    const char **culprit, Error *err) {
  stage_open(&s->stage, &p->common, sizeof *p, arena);
  s->stage.is_loaded = is_loaded;
  s->stage.motion.nodes.is_continuum = true;
  s->stage.motion.nodes.work = NODE_WORK;
  const Scene *scene = &p->common.scene;
  const SceneItem *items = scene->bodies.items;
  Mesh *meshes = parts->meshes = ARENA_NEW(parts->arena, Mesh, scene->bodies.count);
  parts->cells = ARENA_NEW(parts->arena, int *, scene->bodies.count);
  s->elements = (Elements){.stage = &s->stage};
  for (size_t b = 0; b < scene->bodies.count; b++) {
    *culprit = scene->is_given ? items[b].key : "resolution";
    if (solid_create_mesh(scene, b, parts->arena, &meshes[b], err))
      return error_prefix(err, "body '%s'", items[b].name);
    const size_t count = meshes[b].nvertices;
    stage_reserve(&s->stage, b, count,
                  materials_can_break(scene, b) ? TET10_NODES * meshes[b].ntetrahedra - count : 0,
                  mesh_longest_side(&meshes[b]));
  }
  stage_allocate(&s->stage);
  for (size_t b = 0, first = 0; b < scene->bodies.count; first += meshes[b++].nvertices)
    if (add_body(s, b, first, parts, culprit, err))
      return -1;
  return stage_close(&s->stage, meshes, culprit, err) ? -1
                                                      : check_pressures(&s->stage, culprit, err);
}

int solid_inspect(const void *params, const char **culprit, Error *err) {
  SCOPED Arena scratch = {0};
  return assemble(ARENA_NEW(&scratch, SolidSystem, 1), params, &scratch,
                  &(Assembly){.arena = &scratch}, culprit, err);
}

bool solid_is_large(const void *params) {
  const Scene *scene = &((const StageParams *)params)->scene;
  SCOPED Arena scratch = {0};
  size_t count = 0;
  for (size_t b = 0; b < scene->bodies.count; b++) {
    Mesh mesh;
    count += solid_create_mesh(scene, b, &scratch, &mesh, &(Error){""}) ? 0 : mesh.nvertices;
  }
  return NODE_WORK * count >= LARGE_SCENE_NODES;
}

static void complete_bodies(SolidSystem *s, const Assembly *parts) {
  const Scene *scene = &s->stage.params->scene;
  s->bodies = ARENA_NEW(s->stage.cells.arena, SolidItem, scene->bodies.count);
  s->regions = ARENA_NEW(s->stage.cells.arena, SolidItem, scene->regions.count);
  for (size_t b = 0, first = 0; b < scene->bodies.count; first += parts->meshes[b++].nvertices) {
    const Mesh *mesh = &parts->meshes[b];
    elements_share_bulk(&s->elements, (int)first, mesh, parts->cells[b]);
    s->bodies[b] = item_create(&s->elements, NULL, mesh, (int)first, parts->cells[b]);
    for (size_t r = 0; r < scene->regions.count; r++)
      if (region_body(scene, &scene->regions.items[r]) == b)
        s->regions[r] =
            item_create(&s->elements, &scene->regions.items[r], mesh, (int)first, parts->cells[b]);
  }
}

// Nothing starts a sharp front in a lone body that is neither touched, held nor loaded.
static bool can_be_struck(const SolidSystem *s) {
  const Motion *m = &s->stage.motion;
  return m->collider.nobstacles || m->nodes.nbodies > 1 || m->nodes.driven.count ||
         s->elements.pressures || stage_acceleration(&s->stage) > 0;
}

void *solid_create(void *params, double rtol, Arena *arena, Layout *layout) {
  SolidSystem *s = ARENA_NEW(arena, SolidSystem, 1);
  MeshStage *stage = &s->stage;
  Elements *e = &s->elements;
  const Scene *scene = &((const StageParams *)params)->scene;
  if (meshing_is_surveyed(scene) || scene->meshing->needs & NEEDS_SURVEY)
    s->surveys = ARENA_NEW(arena, BodySurvey *, scene->bodies.count);
  SCOPED Arena scratch = {0};
  Assembly parts = {.arena = &scratch};
  assemble(s, params, arena, &parts, &(const char *){NULL}, &(Error){""}); // It was inspected.
  elements_allocate(e);
  complete_bodies(s, &parts);
  arena_free(&scratch);
  for (size_t r = 0; r < stage->params->scene.regions.count; r++)
    for (size_t f = 0; has_pressure(stage, r) && f < stage->members[r].faces.count; f++)
      elements_press(e, &stage->members[r].faces.items[f], region_of(stage, r)->pressure,
                     region_of(stage, r)->pressure_drive);
  elements_arrange(e);
  elements_observe(e);
  stage->motion.interior = elements_interior(e);
  s->rtol = rtol;
  s->spare_state = ARENA_NEW(arena, Particle, stage->motion.nodes.capacity);
  for (size_t b = 0; b < stage->motion.nodes.nbodies; b++)
    if (!s->fracture && materials_can_break(&stage->params->scene, b))
      s->fracture = fracture_create(e);
  const TypicalScales typical = scales_choose(e);
  if ((layout->has_frames || solid_reads_nodes(layout->needs)) && can_be_struck(s))
    e->ringing = ringing_create(e, typical.speed);
  stage_complete(stage, typical, rtol, layout, params, sizeof(SolidParams));
  layout->nguards = s->fracture != NULL;
  layout->has_whole_steps = layout->is_marched;
  return s;
}
