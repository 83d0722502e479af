// Lists the faces, edges and vertices that take part in contact.
#include "physics/deformable/surface.h"

#define FLAT 1e-9 // A fold whose sine is below this counts as flat.

static void list_faces(ContactSurface *s, const Nodes *n, const Cells *cells, bool watches_inside) {
  SCOPED Arena scratch = {0};
  bool *is_covered = ARENA_NEW(&scratch, bool, n->count);
  for (size_t i = 0; !watches_inside && i < cells->all.count; i++)
    for (int k = 0; k < cells->all.items[i].size; k++)
      is_covered[cells->all.items[i].corners[k]] = true;
  s->faces.count = 0;
  for (size_t f = 0; f < cells->surface.count; f++) {
    *LIST_PUSH(n->arena, s->faces) = cells->surface.items[f];
    for (int k = 0; k < 3; k++)
      is_covered[cells->surface.items[f].corners[k]] = true;
  }
  for (int i = 0; i < (int)n->count; i++)
    if (!is_covered[i])
      *LIST_PUSH(n->arena, s->faces) = (Face){{i, i, i}};
  s->nbody_faces = s->faces.count;
}

static void list_fans(ContactSurface *s, const Nodes *n) {
  const size_t count = s->fans.count = 3 * s->faces.count;
  const int *corners = s->faces.items->corners;
  int *first = memset(s->first_fan, 0, (n->nslots + 1) * sizeof *first);
  for (size_t i = 0; i < count; i++)
    first[corners[i]]++;
  for (size_t i = 0; i < n->nslots; i++)
    first[i + 1] += first[i];
  LIST_RESERVE(n->arena, s->fans, count);
  for (size_t i = count; i-- > 0;)
    s->fans.items[--first[corners[i]]] = (int)(i / 3);
}

// Whether just two triangles meet at the edge, and lie on either side of it in one plane.
static bool is_flat(const ContactSurface *s, const Nodes *n, int a, int b) {
  Vec3 normals[2];
  int count = 0;
  const int *k;
  FOR_FAN(k, s, a) {
    const int wing = face_wing(k, a, b);
    if (wing >= 0 && count++ < 2)
      normals[count - 1] = cross(n->start[b] - n->start[a], n->start[wing] - n->start[a]);
  }
  return count == 2 && norm(cross(normals[0], normals[1])) < -FLAT * dot(normals[0], normals[1]);
}

// The other corners of the faces round a node, rising. Each is there once for each triangle.
static void list_neighbours(const ContactSurface *s, int node, Arena *arena, Indices *others) {
  const int *k;
  others->count = 0;
  FOR_FAN(k, s, node)
  for (int j = 0; j < 3; j++) {
    if (k[j] == node)
      continue;
    int *at = LIST_PUSH(arena, *others);
    for (; at > others->items && at[-1] > k[j]; at--)
      *at = at[-1];
    *at = k[j];
  }
}

// Lists the edges to later nodes.
static void list_edges_from(ContactSurface *s, const Nodes *n, int node, const Indices *others) {
  const bool is_obstacle = n->body[node] == OBSTACLE_BODY;
  const int *k;
  bool is_on_rim = !others->count, stands_out = false;
  FOR_FAN(k, s, node)
  is_on_rim |= k[1] == k[2];
  for (size_t i = 0, end = 0; i < others->count; i = end) {
    const int other = others->items[i];
    while (end < others->count && others->items[end] == other)
      end++;
    is_on_rim |= end - i == 1;
    if (is_obstacle && is_flat(s, n, node, other))
      continue;
    stands_out = true;
    if (other > node)
      *LIST_PUSH(n->arena, s->edges) = (Edge){{node, other}};
  }
  s->is_on_rim[node] = is_on_rim;
  s->is_exposed[node] =
      is_obstacle ? stands_out || is_on_rim : s->first_fan[node + 1] > s->first_fan[node];
}

void surface_arrange(ContactSurface *s, const Nodes *n, const Cells *cells,
                     const Face *obstacle_faces, size_t nobstacle_faces, bool watches_inside) {
  if (!s->first_fan) {
    s->first_fan = ARENA_NEW(n->arena, int, n->nslots + 1);
    s->first_edge = ARENA_NEW(n->arena, int, n->nslots + 1);
    s->is_exposed = ARENA_NEW(n->arena, bool, n->nslots);
    s->is_on_rim = ARENA_NEW(n->arena, bool, n->nslots);
  }
  list_faces(s, n, cells, watches_inside);
  for (size_t f = 0; f < nobstacle_faces; f++)
    *LIST_PUSH(n->arena, s->faces) = obstacle_faces[f];
  list_fans(s, n);
  SCOPED Arena scratch = {0};
  Indices others = {0};
  s->edges.count = 0;
  for (size_t i = 0; i < n->nslots; i++) {
    if (i < n->count || i - n->capacity < n->nobstacle_nodes) {
      list_neighbours(s, (int)i, &scratch, &others);
      list_edges_from(s, n, (int)i, &others);
    }
    s->first_edge[i + 1] = (int)s->edges.count;
  }
}
