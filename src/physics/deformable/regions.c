// Applies the regions of a scene: their forces, supports, prescribed motions and ties.
#include "physics/deformable/regions.h"

#include "physics/mesh/quadratic.h"

#define ROUNDING 1e-9 // A drive starts at 0 if it is within this share of its range.

typedef struct {
  MeshStage *stage;
  const Scene *scene;
  Members *members; // per region
  int *holder;      // per node: the region that holds it, from 1
  int (*mover)[3];  // per node and axis: the region whose displacement alone drives it, from 1
} Regions;

static bool has_any(const double v[3]) {
  return !isnan(v[0]) || !isnan(v[1]) || !isnan(v[2]);
}

static bool moves(const StageRegion *region) {
  return has_any(region->velocity) || has_any(region->displacement_amplitude) || region->path;
}

static bool is_still(const StageRegion *region) {
  return region->fixed && !region->displacement_drive;
}

// Adds the integral of each node's shape function over a triangle.
KERNEL static void add_areas(const Mesh *mesh, size_t triangle, double *areas) {
  int nodes[TRI6_NODES];
  Vec3 x[TRI6_NODES];
  double own[TRI6_NODES];
  quadratic_triangle_nodes(mesh, triangle, nodes);
  for (int k = 0; k < TRI6_NODES; k++)
    x[k] = vec3_load(mesh->vertices[nodes[k]]);
  tri6_areas(x, own);
  for (int k = 0; k < TRI6_NODES; k++)
    areas[nodes[k]] += own[k];
}

// Over the triangles, which must have six nodes; or by mass, if there are none.
static void spread_force(Nodes *n, const StageRegion *region, const Mesh *mesh, int first,
                         const bool *selected, const bool *triangles) {
  SCOPED Arena scratch = {0};
  double *weights = ARENA_NEW(&scratch, double, mesh->nvertices), total = 0;
  const bool has_faces = memchr(triangles, true, mesh->ntriangles);
  for (size_t t = 0; t < mesh->ntriangles; t++)
    if (triangles[t])
      add_areas(mesh, t, weights);
  for (int v = 0; v < (int)mesh->nvertices; v++)
    total += weights[v] = has_faces ? weights[v] : selected[v] * n->mass[first + v];
  double *shares = region->force_drive ? ARENA_NEW(n->arena, double, n->capacity) : NULL;
  for (int v = 0; v < (int)mesh->nvertices; v++)
    if (shares)
      shares[first + v] = weights[v] / total;
    else
      n->load[first + v] += weights[v] / total * vec3_load(region->force);
  if (shares)
    *LIST_PUSH(n->arena, n->driven_loads) =
        (DrivenLoad){region->force_drive, n->body[first], 1, shares};
}

// A region that only holds or measures its nodes may lie inside a body.
static int select_members(MeshStage *s, const SceneItem *item, const Mesh *placed, Members *members,
                          Error *err) {
  Arena *arena = s->motion.nodes.arena;
  const size_t body = region_body(&s->params->scene, item);
  const Mesh *mesh = &placed[body];
  int first = 0;
  for (size_t b = 0; b < body; b++)
    first += (int)placed[b].nvertices;
  bool *selected = ARENA_NEW(arena, bool, mesh->nvertices);
  bool *triangles = ARENA_NEW(arena, bool, mesh->ntriangles);
  if (region_select(item, mesh, selected, err) ||
      (s->is_loaded && s->is_loaded(item->values) &&
       region_select_triangles(item, mesh, selected, triangles, err)))
    return -1;
  for (int v = 0; v < (int)mesh->nvertices; v++)
    if (selected[v])
      *LIST_PUSH(arena, members->nodes) = first + v;
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    const int *k = mesh->triangles[t];
    if (triangles[t])
      *LIST_PUSH(arena, members->faces) = (Face){{first + k[0], first + k[1], first + k[2]}};
  }
  spread_force(&s->motion.nodes, item->values, mesh, first, selected, triangles);
  return 0;
}

static const Course *create_course(MeshStage *s, const StageRegion *region) {
  Course *course = &s->courses[s->ncourses++];
  for (int k = 0; k < 3; k++) {
    course->velocity[k] = given_or(region->velocity[k], 0);
    course->amplitude[k] = given_or(region->displacement_amplitude[k], 0);
  }
  course->frequency = given_or(region->frequency, 0);
  course->path = region->path;
  course->drive = region->displacement_drive;
  memcpy(course->start, region->displacement, sizeof course->start);
  return course;
}

static int find_leader(const Regions *r, const char *name, int *leader, Error *err) {
  for (size_t i = 0; i < r->scene->regions.count; i++)
    if (strcmp(r->scene->regions.items[i].name, name) == 0) {
      *leader = r->members[i].nodes.items[0];
      return r->members[i].nodes.count == 1
                 ? 0
                 : error_set(err,
                             "it can follow one node only, but region '%s' has %zu; use 'near'",
                             name, r->members[i].nodes.count);
    }
  return error_set(err, "there is no region '%s' to follow", name);
}

static int hold(const Regions *r, size_t index, Error *err) {
  const StageRegion *region = r->scene->regions.items[index].values;
  Nodes *n = &r->stage->motion.nodes;
  int leader = -1;
  if (region->fixed + moves(region) + (region->follows != NULL) > 1)
    return error_set(err, "it can be fixed, moved or made to follow, but only one of these");
  if (has_any(region->displacement_amplitude) == isnan(region->frequency))
    return error_set(err, "displacement_amplitude and frequency go together");
  if (region->follows && find_leader(r, region->follows, &leader, err))
    return -1;
  const Course *course = region->fixed || moves(region) ? create_course(r->stage, region) : NULL;
  for (size_t m = 0; (course || region->follows) && m < r->members[index].nodes.count; m++) {
    const int node = r->members[index].nodes.items[m];
    const SceneItem *other = r->holder[node] ? &r->scene->regions.items[r->holder[node] - 1] : NULL;
    if (node == leader || (other && is_still(region) && is_still(other->values)))
      continue;
    if (other)
      return error_set(err, "the node at (%.6g, %.6g, %.6g) is held by region '%s' too",
                       n->start[node][0], n->start[node][1], n->start[node][2], other->name);
    r->holder[node] = (int)index + 1;
    if (course)
      nodes_drive(n, node, course);
    else
      nodes_attach(n, node, leader);
  }
  return 0;
}

static bool is_driven_along(const StageRegion *region, int axis) {
  return drive_varies(region->displacement_drive, axis) && !isnan(region->displacement[axis]);
}

static bool moves_along(const StageRegion *region, int axis) {
  const Path *path = region->path;
  return given_or(region->velocity[axis], 0) != 0 ||
         given_or(region->displacement_amplitude[axis], 0) != 0 || (path && path->axes[axis]) ||
         is_driven_along(region, axis);
}

static int refuse_conflict(const Regions *r, int node, int axis, int other, Error *err) {
  const Vec3 x = r->stage->motion.nodes.start[node];
  const SceneItem *item = &r->scene->regions.items[other - 1];
  return error_set(err, "the node at (%.6g, %.6g, %.6g) is %s along %c by region '%s'", x[0], x[1],
                   x[2], moves_along(item->values, axis) ? "moved" : "held", "xyz"[axis],
                   item -> name);
}

// The displacement of a region that is neither fixed nor moved holds only the axes that it drives.
static int drive_axes(const Regions *r, size_t index, Error *err) {
  const StageRegion *region = r->scene->regions.items[index].values;
  Nodes *n = &r->stage->motion.nodes;
  if (!region->displacement_drive || region->fixed || moves(region))
    return 0;
  const Course *course = create_course(r->stage, region);
  const bool axes[] = {is_driven_along(region, 0), is_driven_along(region, 1),
                       is_driven_along(region, 2)};
  for (size_t m = 0; m < r->members[index].nodes.count; m++) {
    const int node = r->members[index].nodes.items[m];
    for (int axis = 0; axis < 3; axis++) {
      const int other = r->holder[node] ? r->holder[node] : r->mover[node][axis];
      if (axes[axis] && other)
        return refuse_conflict(r, node, axis, other, err);
      r->mover[node][axis] = axes[axis] ? (int)index + 1 : r->mover[node][axis];
    }
    nodes_guide(n, node, course, axes);
  }
  return 0;
}

// Rounding may keep a drive just off 0, as that of sin(pi) does.
static int check_start(const StageRegion *region, int axis, Error *err) {
  const double given = given_or(region->displacement[axis], 0);
  const char name = "xyz"[axis];
  if (is_driven_along(region, axis))
    return fabs(given) <= ROUNDING * drive_bounds(region->displacement_drive).change
               ? 0
               : error_set(err, "displacement_%c must start at 0, not %g, since nodes cannot jump",
                           name, given);
  return given == 0
             ? 0
             : error_set(err,
                         "displacement_%c can only be 0, since nodes cannot jump. To move them "
                         "that far, write velocity_%c: V, with V = %g / the last time. That also "
                         "holds them along the other axes, as displacement_%c: {formula: V * "
                         "time} does not",
                         name, name, given, name);
}

// A node may have other holds too, as long as those leave it on its roller.
static int guide(const Regions *r, size_t index, int axis, Error *err) {
  static const Course at_rest = {0};
  const StageRegion *region = r->scene->regions.items[index].values;
  Nodes *n = &r->stage->motion.nodes;
  if (check_start(region, axis, err))
    return -1;
  const bool is_roller = region->displacement[axis] == 0 && !is_driven_along(region, axis);
  for (size_t i = 0; is_roller && i < r->scene->regions.count; i++)
    r->stage->has_abutment |= moves_along(r->scene->regions.items[i].values, axis);
  for (size_t m = 0; is_roller && m < r->members[index].nodes.count; m++) {
    const int node = r->members[index].nodes.items[m], leader = n->leader[node];
    const int other = r->holder[leader] ? r->holder[leader] : r->mover[leader][axis];
    if (other && moves_along(r->scene->regions.items[other - 1].values, axis))
      return refuse_conflict(r, node, axis, other, err);
    if (n->freedom[leader][axis] > 0) // A follower moves as its leader does.
      nodes_guide(n, leader, &at_rest, (const bool[]){axis == 0, axis == 1, axis == 2});
  }
  return 0;
}

int regions_apply(MeshStage *s, const Mesh *placed, const char **culprit, Error *err) {
  const Nodes *n = &s->motion.nodes;
  const Scene *scene = &s->params->scene;
  const SceneItem *items = scene->regions.items;
  s->members = ARENA_NEW(n->arena, Members, scene->regions.count);
  const Regions r = {s, scene, s->members, ARENA_NEW(n->arena, int, n->count),
                     arena_alloc(n->arena, n->count, sizeof(int[3]))};
  bool has_measured = false;
  s->courses = ARENA_NEW(n->arena, Course, scene->regions.count);
  for (size_t i = 0; i < scene->regions.count; i++) {
    *culprit = items[i].key;
    if (select_members(s, &items[i], placed, &r.members[i], err))
      return -1;
    if (!((const StageRegion *)items[i].values)->measured)
      continue;
    has_measured = true;
    for (size_t m = 0; m < r.members[i].nodes.count; m++)
      s->is_measured[r.members[i].nodes.items[m]] = true;
  }
  for (size_t i = 0; i < scene->regions.count; i++) {
    *culprit = items[i].key;
    if (hold(&r, i, err))
      return error_prefix(err, "region '%s'", items[i].name);
  }
  for (size_t i = 0; i < scene->regions.count; i++) {
    *culprit = items[i].key;
    if (drive_axes(&r, i, err))
      return error_prefix(err, "region '%s'", items[i].name);
  }
  for (size_t i = 0; i < 3 * scene->regions.count; i++) {
    *culprit = items[i / 3].key;
    if (guide(&r, i / 3, (int)(i % 3), err))
      return error_prefix(err, "region '%s'", items[i / 3].name);
  }
  for (size_t i = 0; i < n->count; i++) {
    s->is_measured[i] |= !has_measured;
    if (n->leader[n->leader[i]] == n->leader[i])
      continue;
    *culprit = items[r.holder[i] - 1].key;
    return error_set(err, "region '%s' follows a node that itself follows another",
                     items[r.holder[i] - 1].name);
  }
  return 0;
}
