// Predicts how deeply a corner or an edge is crushed when a body lands on it, and refines the mesh
// there.
#include "physics/scene/landing.h"

#include "physics/mesh/quadratic.h"

enum { MOST_LEVELS = 3 };
enum { CORNER_CELLS = 32 }; // If more touch, they lie along an edge, and are cut only once.
// The corner of a cube is about a cone that bears 0.85 E depth^2, or 7.3 yield stresses in place of
// that modulus (Johnson, Contact Mechanics, 1985, sections 5.2 and 6.3).
#define ELASTIC_CONE 0.85
#define PLASTIC_CONE 7.3
// A face that rises by less than so many depths lies wholly in the patch, which is about as wide.
#define PATCH_DEPTHS 2.0

static double mass_of(const BodyOutline *b) {
  const double *edges = b->shape.edges;
  return b->density * (b->shape.shape == VOLUME_MESH
                           ? mesh_size(b->file).volume * pow(b->mesh_scale, 3)
                           : edges[0] * edges[1] * edges[2]);
}

static bool is_held(const Scene *scene, size_t body, const SceneOutliner *outliner) {
  for (size_t r = 0; r < scene->regions.count; r++) {
    const SceneItem *region = &scene->regions.items[r];
    if (region_body(scene, region) == body && outliner->region(region->values).is_held)
      return true;
  }
  return false;
}

// A rough gap between the body and the plane. A mesh whose height is not given falls by its own
// size.
static double gap_to(const BodyOutline *b, const ObstacleKeys *plane, const Vec3 *normal,
                     const double up[3]) {
  if (b->shape.shape == VOLUME_MESH) {
    const double size = b->mesh_scale * mesh_longest_side(b->file);
    const double height = given_or(b->position[2] - size / 2, b->gap);
    return (*normal)[2] == 1 ? fmax(given_or(height - plane->center[2], size), 0) : size;
  }
  double gap = dot(outline_center(b) - vec3_load(plane->center), *normal);
  for (int k = 0; k < 3; k++)
    gap -= fabs(up[k]) * b->shape.edges[k] / 2;
  return fmax(gap, 0);
}

Landing landing_on(const Scene *scene, size_t body, size_t obstacle, const SceneOutliner *outliner,
                   double last_time) {
  const ObstacleKeys *plane = scene->obstacles.items[obstacle].values;
  const BodyOutline b = outliner->body(scene, body);
  Landing landing = {0};
  if (outliner->is_static || plane->shape != OBSTACLE_PLANE || is_held(scene, body, outliner))
    return landing;
  const Vec3 normal = vec3_load(plane->normal) / norm(vec3_load(plane->normal));
  vec3_store(apply_t(rotation(b.rotation), normal), landing.up);
  const double mass = mass_of(&b), gap = gap_to(&b, plane, &normal, landing.up);
  const double speed = dot(vec3_load(plane->velocity) - b.velocity, normal) +
                       drive_bounds(plane->center_drive).rate,
               pull = fmax(-dot(b.gravity + b.force / mass, normal), 0);
  const double way = last_time * (speed + pull * last_time / 2);
  const bool is_gap_known = b.shape.shape != VOLUME_MESH || !isnan(b.gap);
  const double stiffness = fmin(ELASTIC_CONE * b.young_modulus, PLASTIC_CONE * b.yield_stress);
  if (way > (is_gap_known ? gap : 0))
    landing.depth = cbrt(1.5 * mass * (speed * speed + 2 * pull * gap) / stiffness);
  return landing;
}

// An axis lies flat if a quarter of its edge, which is about a cell, is in the patch.
ContactForecast landing_of_box(const Landing *landing, const double edges[3]) {
  const double reach = PATCH_DEPTHS * landing->depth;
  ContactForecast patch = {.least = reach, .most = reach};
  int nflat = 0;
  for (int k = 0; k < 3; k++) {
    const double rise = fabs(landing->up[k]) * edges[k];
    patch.to[k] = patch.from[k] = -copysign(edges[k] / 2, landing->up[k]);
    if (rise < 4 * reach) {
      patch.to[k] *= 1 - 2 * fmin(reach / rise, 1);
      nflat++;
    }
  }
  return nflat < 2 ? patch : (ContactForecast){0};
}

static double height_of(const Landing *landing, const Mesh *mesh, int vertex) {
  return dot(vec3_load(landing->up), vec3_load(mesh->vertices[vertex]));
}

// Marks the cells whose corners land. There are none if a whole triangle does.
static size_t mark_cells(const Landing *landing, const Mesh *mesh, bool *marks) {
  double lowest = INFINITY, lowest_top = INFINITY;
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    double top = -INFINITY;
    for (int k = 0; k < 3; k++) {
      lowest = fmin(lowest, height_of(landing, mesh, mesh->triangles[t][k]));
      top = fmax(top, height_of(landing, mesh, mesh->triangles[t][k]));
    }
    lowest_top = fmin(lowest_top, top);
  }
  size_t count = 0;
  for (size_t t = 0; lowest_top > lowest + PATCH_DEPTHS * landing->depth && t < mesh->ntetrahedra;
       t++) {
    for (int k = 0; k < 4; k++)
      marks[t] |= height_of(landing, mesh, mesh->tetrahedra[t][k]) < lowest + landing->depth;
    count += marks[t];
  }
  return count;
}

bool landing_refine(const Landing *landing, Mesh *mesh, Arena *arena) {
  const size_t before = mesh->ntetrahedra;
  for (int level = 0; landing->depth > 0 && level < MOST_LEVELS; level++) {
    bool *marks = ARENA_NEW(arena, bool, mesh->ntetrahedra);
    const size_t count = mark_cells(landing, mesh, marks);
    if (count)
      *mesh = quadratic_refine(mesh, marks, arena);
    if (!count || count > CORNER_CELLS)
      break;
  }
  return mesh->ntetrahedra > before;
}
