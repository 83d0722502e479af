// Adds the obstacles to the collider, measures the gaps to them, and checks that nothing overlaps
// at the start.
#include "physics/deformable/obstacles.h"

#include "physics/mesh/nearest.h"

// A mesh obstacle, in the coordinates of its file.
typedef struct Scenery {
  BoxTree tree;
  const ObstacleKeys *keys;
} Scenery;

static size_t nodes_of(const ObstacleKeys *keys) {
  return keys->shape == OBSTACLE_MESH ? ((const Mesh *)keys->mesh)->nvertices
                                      : keys->shape == OBSTACLE_SPHERE;
}

size_t obstacles_count_nodes(const Scene *scene) {
  size_t count = 0;
  for (size_t o = 0; o < scene->obstacles.count; o++)
    count += nodes_of(scene->obstacles.items[o].values);
  return count;
}

static const SceneItem *item_of(const Scene *scene, const Collider *c, int node) {
  return c->obstacle_of[node] ? &scene->obstacles.items[c->obstacle_of[node] - 1]
                              : &scene->bodies.items[c->nodes->body[node]];
}

static void add_mesh(const ObstacleKeys *keys, int first, Collider *c) {
  const Mesh *mesh = keys->mesh;
  Arena *arena = c->nodes->arena;
  for (size_t v = 0; v < mesh->nvertices; v++)
    c->nodes->start[(size_t)first + v] += keys->mesh_scale * vec3_load(mesh->vertices[v]);
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    const int *k = mesh->triangles[t];
    *LIST_PUSH(arena, c->obstacle_faces) = (Face){{first + k[0], first + k[1], first + k[2]}};
  }
  *LIST_PUSH(arena, c->scenery) = (Scenery){boxes_of_triangles(mesh, arena), keys};
}

void obstacles_add(const Scene *scene, Collider *c) {
  Nodes *n = c->nodes;
  c->radius = ARENA_NEW(n->arena, double, n->nslots);
  c->obstacle_of = ARENA_NEW(n->arena, int, n->nslots);
  c->nobstacles = scene->obstacles.count;
  int first = (int)n->capacity;
  for (size_t o = 0; o < scene->obstacles.count; o++) {
    const ObstacleKeys *keys = scene->obstacles.items[o].values;
    const Vec3 center = vec3_load(keys->center), normal = vec3_load(keys->normal);
    const Vec3 velocity = vec3_load(keys->velocity);
    const int end = first + (int)nodes_of(keys);
    for (int i = first; i < end; i++) {
      n->start[i] = center;
      c->obstacle_of[i] = (int)o + 1;
    }
    if (keys->shape == OBSTACLE_PLANE)
      *LIST_PUSH(n->arena, c->planes) = (Plane){center, normal / norm(normal), velocity, (int)o + 1,
                                                .driven = keys->center_drive ? keys : NULL};
    else if (keys->shape == OBSTACLE_SPHERE)
      c->radius[first] = keys->radius;
    else
      add_mesh(keys, first, c);
    if (keys->shape == OBSTACLE_SPHERE && n->is_continuum)
      *LIST_PUSH(n->arena, c->spheres) = first;
    Course *course = ARENA_NEW(n->arena, Course, 1);
    course->drive = keys->center_drive;
    vec3_store(center, course->start);
    vec3_store(velocity, course->velocity);
    c->has_driven_planes |= keys->shape == OBSTACLE_PLANE && keys->center_drive;
    for (; first < end; first++) {
      n->now[first].x = n->start[first];
      if (obstacle_moves(keys))
        nodes_drive(n, first, course);
    }
  }
}

typedef struct {
  const Mesh *mesh;
  Vec3 point;
  double least;
} Nearest;

static double visit(void *context, int triangle) {
  Nearest *nearest = context;
  const Mat3 corners = mesh_triangle(nearest->mesh, (size_t)triangle);
  const double distance = norm(nearest->point - nearest_on_triangle(corners, nearest->point));
  return nearest->least = fmin(nearest->least, distance);
}

// `offset` is the point's from the obstacle's center.
static double gap_to_mesh(const Scenery *scenery, const Vec3 *offset, double reach) {
  const ObstacleKeys *keys = scenery->keys;
  const Vec3 own = *offset / keys->mesh_scale;
  Nearest nearest = {keys->mesh, own, reach / keys->mesh_scale};
  boxes_visit(&scenery->tree, &own, nearest.least, visit, &nearest);
  return nearest.least * keys->mesh_scale;
}

static double gap_to_sphere(const Collider *c, size_t center) {
  const Particle *now = c->nodes->now;
  double least = INFINITY;
  for (size_t f = 0; f < c->surface.nbody_faces; f++) {
    const int *k = c->surface.faces.items[f].corners;
    const Vec3 x[] = {now[center].x, now[k[0]].x, now[k[1]].x, now[k[2]].x};
    least = fmin(least, norm(pair_offset(vertex_triangle_weights(x), x)));
  }
  return least - c->radius[center];
}

KERNEL double obstacles_gap(const Collider *c, double t) {
  const Nodes *n = c->nodes;
  double least = INFINITY;
  for (size_t p = 0; p < c->planes.count; p++) {
    const Plane plane = plane_at(&c->planes.items[p], t);
    for (size_t i = 0; i < n->count; i++) {
      const double gap = gap_to_plane(&plane, n->now[i].x, t);
      least = gap < least && !nodes_is_held(n, (int)i) ? gap : least;
    }
  }
  for (size_t m = 0; m < c->scenery.count; m++) {
    const ObstacleMotion motion = obstacle_motion(c->scenery.items[m].keys, t);
    for (size_t i = 0; i < n->count; i++) {
      const Vec3 offset = n->now[i].x - vec3_load(motion.center);
      if (!nodes_is_held(n, (int)i))
        least = fmin(least, gap_to_mesh(&c->scenery.items[m], &offset, least));
    }
  }
  for (size_t i = n->capacity; i < n->capacity + n->nobstacle_nodes; i++)
    if (c->radius[i] > 0)
      least = fmin(least, gap_to_sphere(c, i));
  return least;
}

// Where no surfaces cross, one node tells whether a whole body or obstacle lies within a solid.
static int check_none_is_buried(const Scene *scene, const Cells *cells, const Collider *c,
                                const char **culprit, Error *err) {
  const Nodes *n = c->nodes;
  const SceneItem *latest = NULL;
  for (size_t i = 0; i < n->capacity + n->nobstacle_nodes;
       i = i + 1 == n->count ? n->capacity : i + 1) {
    const SceneItem *item = item_of(scene, c, (int)i);
    const int body = i && item == latest ? -1 : cells_find_enclosing(cells, n, (int)i);
    latest = item;
    *culprit = item->key;
    if (body >= 0 && !(nodes_is_held(n, (int)i) && i < n->count))
      return error_set(err, "'%s' starts within the solid body '%s', at (%.6g, %.6g, %.6g)",
                       item->name, scene->bodies.items[body].name, n->start[i][0], n->start[i][1],
                       n->start[i][2]);
  }
  return 0;
}

// An overlap in a user's words: a body, a node of it, and what that meets.
typedef struct {
  const SceneItem *body;
  int node;
  char other[300];
} Meeting;

static Meeting meeting_of(const Scene *scene, const Collider *c, const Overlap *overlap) {
  const bool is_swapped = c->obstacle_of[overlap->nodes[0][0]];
  const int node = overlap->nodes[is_swapped][0], other = overlap->nodes[!is_swapped][0];
  Meeting meeting = {item_of(scene, c, node), node, "itself"};
  const SceneItem *met = overlap->plane ? &scene->obstacles.items[overlap->plane->obstacle - 1]
                                        : item_of(scene, c, other);
  if (met != meeting.body)
    snprintf(meeting.other, sizeof meeting.other, "%s '%s'",
             overlap->plane || c->obstacle_of[other] ? "obstacle" : "body", met->name);
  return meeting;
}

int obstacles_check_start(const Scene *scene, const Cells *cells, Collider *c, const char **culprit,
                          Error *err) {
  Overlap overlap;
  if (!collider_overlaps(c, &overlap))
    return check_none_is_buried(scene, cells, c, culprit, err);
  const Meeting meeting = meeting_of(scene, c, &overlap);
  const Vec3 x = c->nodes->start[meeting.node];
  *culprit = meeting.body->key;
  return error_set(err,
                   "body '%s' touches or intersects %s at the start, near (%.6g, %.6g, %.6g); "
                   "there must be a gap",
                   meeting.body->name, meeting.other, x[0], x[1], x[2]);
}

Objection obstacles_explain_held_collision(const Scene *scene, const Collider *c) {
  const Meeting meeting = meeting_of(scene, c, &c->held_collision);
  const Vec3 x = c->nodes->start[meeting.node];
  return arena_printf(c->nodes->arena,
                      "the motion is impossible: held nodes of body '%s', which start near "
                      "(%.6g, %.6g, %.6g), run into %s, and neither can give way",
                      meeting.body->name, x[0], x[1], x[2], meeting.other);
}
