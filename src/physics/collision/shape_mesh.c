// Finds the corners and ridges of a mesh. Vertices and edges within flat or concave parts cannot
// touch before their faces do, and are left out. So a mesh acts alike however its faces are cut.
#include "physics/collision/shape_mesh.h"

#include "physics/mesh/topology.h"

#define LEAST_BEND 1e-7   // rad, of a ridge.
#define LEAST_DEFECT 1e-6 // rad, of a corner.
#define SEAM_WIDTH 1e-6   // Of the mesh's diagonal: a triangle this near to a point holds it.
#define LEAST_WEIGHT 0.1  // Of a corner that stands out although its angles add up to a full turn.
enum { MOST_AT_SEAM = 64 };

// The triangles that hold a point of a seam.
typedef struct {
  const Mesh *mesh;
  Vec3 point;
  double reach;
  int triangles[MOST_AT_SEAM];
  size_t count;
} SeamSearch;

static double visit_holder(void *search, int index) {
  SeamSearch *s = search;
  const Vec3 nearest = nearest_on_triangle(mesh_triangle(s->mesh, (size_t)index), s->point);
  if (norm(nearest - s->point) <= s->reach && s->count < MOST_AT_SEAM)
    s->triangles[s->count++] = index;
  return s->reach;
}

static SeamSearch search_seam(const ShapeMesh *m, Vec3 point) {
  SeamSearch s = {&m->mesh, point, .reach = SEAM_WIDTH * norm(m->bounds.high - m->bounds.low)};
  boxes_visit(&m->trees[FEATURE_FACE], &point, s.reach, visit_holder, &s);
  return s;
}

// The part of the way from the ridge to a point that is at right angles to the ridge.
static Vec3 away_from(const Mesh *mesh, const SharpRidge *ridge, Vec3 point) {
  const Vec3 offset = point - vec3_load(mesh->vertices[ridge->ends[0]]);
  return offset - dot(offset, ridge->direction) * ridge->direction;
}

// Returns whether the surface bends between these two unit vectors.
static bool set_slopes(SharpRidge *ridge, Vec3 first, Vec3 second) {
  const double width = norm(first + second), bend = 2 * atan2(width, norm(first - second));
  ridge->slopes[0] = first;
  ridge->slopes[1] = second;
  ridge->slopes[2] = (first + second) / width;
  ridge->weight = fmin(bend / M_PI_2, 1);
  return bend > LEAST_BEND;
}

// Other faces may meet at the seam's ends, so the point is kept away from those.
bool seam_is_sharp_at(const ShapeMesh *mesh, const Vec3 *point, SharpRidge *seam) {
  const Vec3 from = vec3_load(mesh->mesh.vertices[seam->ends[0]]);
  const Vec3 along = vec3_load(mesh->mesh.vertices[seam->ends[1]]) - from;
  const double share = fmin(fmax(dot(*point - from, along) / dot(along, along), 0.01), 0.99);
  const SeamSearch s = search_seam(mesh, from + share * along);
  Vec3 slopes[3 * MOST_AT_SEAM + 1] = {seam->slopes[0]};
  size_t count = 1, first = 0, second = 0;
  for (size_t i = 0; i < 3 * s.count; i++) {
    const Vec3 corner = mesh_corner(s.mesh, (size_t)s.triangles[i / 3], (int)(i % 3));
    const Vec3 away = away_from(s.mesh, seam, corner);
    if (norm(away) > 2 * s.reach)
      slopes[count++] = away / norm(away);
  }
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j < i; j++)
      if (dot(slopes[i], slopes[j]) < dot(slopes[first], slopes[second])) {
        first = i;
        second = j;
      }
  bool is_sharp = set_slopes(seam, slopes[first], slopes[second]);
  for (size_t i = 0; i < count; i++)
    is_sharp &= dot(slopes[i], seam->slopes[2]) > 0;
  return is_sharp;
}

static void find_ridges(ShapeMesh *m, Arena *arena, Arena *scratch) {
  const Mesh *mesh = &m->mesh;
  const Sides sides = sides_list((const int *)mesh->triangles, 3, mesh->ntriangles, scratch);
  for (size_t i = 0, shared; i < sides.count; i += shared) {
    shared = sides_shared(&sides, i);
    const Side *first = &sides.items[i], *last = first + shared - 1;
    SharpRidge ridge = {{first->vertices[0], first->vertices[1]}, .is_seam = shared != 2};
    ridge.direction =
        vec3_load(mesh->vertices[ridge.ends[1]]) - vec3_load(mesh->vertices[ridge.ends[0]]);
    ridge.direction /= norm(ridge.direction);
    const Vec3 a = away_from(mesh, &ridge, mesh_corner(mesh, (size_t)first->cell, first->opposite));
    const Vec3 b = away_from(mesh, &ridge, mesh_corner(mesh, (size_t)last->cell, last->opposite));
    const bool is_concave = m->is_solid && dot(m->normals[first->cell], b) > 0;
    if (!is_concave && set_slopes(&ridge, a / norm(a), b / norm(b)))
      *LIST_PUSH(arena, m->ridges) = ridge;
  }
}

// The surface round a vertex.
typedef struct {
  double angle; // The sum of the angles of its triangles.
  Vec3 inward;  // A mean of its slopes, whose weights make it 0 on a flat surface (Floater, 2003).
  Vec3 outward; // The mean of the triangles' normals.
} Fan;

// Adds the slopes of the wedges between the point and the edges of this triangle.
static void add_wedges(ShapeMesh *m, Fan *fan, int index, Vec3 point, double reach, Arena *arena) {
  const Mat3 triangle = mesh_triangle(&m->mesh, (size_t)index);
  for (int k = 0; k < 3; k++) {
    const Vec3 from = triangle.row[k] - point, to = triangle.row[(k + 1) % 3] - point;
    const Vec3 normal = cross(from, to);
    if (!(norm(normal) > reach * norm(to - from)))
      continue;
    const Vec3 u = from / norm(from), v = to / norm(to);
    const double tangent = norm(u - v) / norm(u + v), angle = 2 * atan(tangent);
    fan->angle += angle;
    fan->inward += tangent * (u + v);
    fan->outward += angle / norm(normal) * normal;
    *LIST_PUSH(arena, m->slopes) = u;
    if (!m->is_solid) // On a solid, that edge comes again with the next triangle.
      *LIST_PUSH(arena, m->slopes) = v;
  }
}

// The weight of the corner whose slopes begin at `first`, or 0 if the vertex is none.
static double corner_weight(const ShapeMesh *m, const Fan *fan, size_t first, bool is_on_seam) {
  if (!(norm(fan->inward) > 0) || (m->is_solid && dot(fan->inward, fan->outward) > 0))
    return 0;
  const double defect = is_on_seam ? 2 * (M_PI - fan->angle) : 2 * M_PI - fan->angle;
  if (defect > LEAST_DEFECT)
    return fmin(defect / M_PI_2, 1);
  for (size_t i = first; i < m->slopes.count; i++)
    if (dot(m->slopes.items[i], fan->inward) <= LEAST_DEFECT * norm(fan->inward))
      return 0;
  return is_on_seam ? 1 : LEAST_WEIGHT;
}

static void find_corners(ShapeMesh *m, const double *hull_weights, Arena *arena, Arena *scratch) {
  const Mesh *mesh = &m->mesh;
  bool *is_on_seam = ARENA_NEW(scratch, bool, mesh->nvertices);
  // Each vertex has a chain of the triangles' corners that lie on it, counted from 1.
  size_t *heads = ARENA_NEW(scratch, size_t, mesh->nvertices);
  size_t *links = ARENA_NEW(scratch, size_t, 3 * mesh->ntriangles + 1);
  for (size_t i = 0; i < 3 * mesh->ntriangles; i++) {
    const int vertex = mesh->triangles[i / 3][i % 3];
    const bool *is_seam = m->joins[i / 3].is_seam;
    is_on_seam[vertex] |= !m->is_solid && (is_seam[i % 3] || is_seam[(i + 2) % 3]);
    links[i + 1] = heads[vertex];
    heads[vertex] = i + 1;
  }
  for (size_t v = 0; v < mesh->nvertices; v++) {
    const Vec3 point = vec3_load(mesh->vertices[v]);
    const size_t first = m->slopes.count;
    Fan fan = {0};
    if (is_on_seam[v]) {
      const SeamSearch s = search_seam(m, point);
      for (size_t i = 0; i < s.count; i++)
        add_wedges(m, &fan, s.triangles[i], point, s.reach, arena);
    }
    for (size_t link = heads[v]; link && !is_on_seam[v]; link = links[link])
      add_wedges(m, &fan, (int)((link - 1) / 3), point, 0, arena);
    const bool is_on_hull = hull_weights && hull_weights[v] > 0 && norm(fan.inward) > 0;
    const double weight =
        is_on_hull ? hull_weights[v] : corner_weight(m, &fan, first, is_on_seam[v]);
    if (weight > 0) {
      *LIST_PUSH(arena, m->slopes) = fan.inward / norm(fan.inward);
      *LIST_PUSH(arena, m->corners) = (SharpCorner){(int)v, weight, first, m->slopes.count - first};
    } else {
      m->slopes.count = first;
    }
  }
}

static void plant_trees(ShapeMesh *m, Arena *arena) {
  double(*vertices)[3] = m->mesh.vertices;
  BoxTree *corners = &m->trees[FEATURE_CORNER], *ridges = &m->trees[FEATURE_RIDGE];
  for (size_t i = 0; i < m->corners.count; i++)
    *LIST_PUSH(arena, corners->boxes) =
        box_around(vec3_load(vertices[m->corners.items[i].vertex]), 0);
  for (size_t i = 0; i < m->ridges.count; i++) {
    const int *ends = m->ridges.items[i].ends;
    *LIST_PUSH(arena, ridges->boxes) =
        box_with(box_around(vec3_load(vertices[ends[0]]), 0), vec3_load(vertices[ends[1]]));
  }
  boxes_sort(corners, arena);
  boxes_fit(corners);
  boxes_sort(ridges, arena);
  boxes_fit(ridges);
}

void shape_mesh_prepare(ShapeMesh *m, const double *hull_weights, Arena *arena) {
  const Mesh *mesh = &m->mesh;
  m->joins = seams_find(mesh, arena);
  m->trees[FEATURE_FACE] = boxes_of_triangles(mesh, arena);
  m->weights = mesh_part_weights(mesh, arena);
  m->bounds = box_empty();
  m->normals = ARENA_NEW(arena, Vec3, mesh->ntriangles);
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    const Vec3 normal = triangle_normal(mesh_triangle(mesh, t));
    m->normals[t] = normal / norm(normal);
    for (int k = 0; k < 3; k++) {
      const Vec3 corner = mesh_corner(mesh, t, k);
      m->mean_edge +=
          norm(mesh_corner(mesh, t, (k + 1) % 3) - corner) / (3 * (double)mesh->ntriangles);
      m->bounds = box_with(m->bounds, corner);
      m->extent = fmax(m->extent, norm(corner));
    }
  }
  SCOPED Arena scratch = {0};
  find_ridges(m, arena, &scratch);
  find_corners(m, hull_weights, arena, &scratch);
  plant_trees(m, arena);
}
