// Finds the corners of a convex hull with Qhull.
#include "physics/mesh/hull.h"

#include "physics/mesh/rounding.h"

#include <libqhull_r/libqhull_r.h>

#define FLATNESS 1e-9 // of the farthest point, however exact the file is

// Writes a number for each point.
typedef void HullReader(qhT *qh, const Mesh *points, double *values);

static void mark_vertices(qhT *qh, UNUSED const Mesh *points, double *is_vertex) {
  for (vertexT *v = qh->vertex_list; v && v->next; v = v->next)
    is_vertex[qh_pointid(qh, v->point)] = 1;
}

// The facets must be triangles.
static void sum_angles(qhT *qh, const Mesh *points, double *angles) {
  for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next)
    for (int k = 0; k < 3; k++) {
      int ids[3];
      for (int i = 0; i < 3; i++)
        ids[i] = qh_pointid(qh, SETelemt_(facet->vertices, (k + i) % 3, vertexT)->point);
      const Mat3 sides = mesh_offsets(points, ids, vec3_load(points->vertices[ids[0]]));
      angles[ids[0]] +=
          atan2(norm(cross(sides.row[1], sides.row[2])), dot(sides.row[1], sides.row[2]));
    }
}

// Returns what `read` writes, or NULL.
static double *read_hull(const Mesh *points, const char *options, HullReader *read, Arena *arena,
                         Error *err) {
  Text messages;
  double *values = ARENA_NEW(arena, double, points->nvertices);
  qhT *qh = ARENA_NEW(arena, qhT, 1);
  qh_zero(qh, text_open(&messages));
  const int failed = qh_new_qhull(qh, 3, (int)points->nvertices, points->vertices[0], False,
                                  arena_printf(arena, "qhull %s", options), NULL, messages.out);
  if (!failed)
    read(qh, points, values);
  int unfreed, unfreed_bytes;
  qh_freeqhull(qh, !qh_ALL);
  qh_memfreeshort(qh, &unfreed, &unfreed_bytes);
  const char *message = text_close(&messages, arena);
  if (failed)
    error_write(err, "no convex hull was found: %.*s", (int)strcspn(message, "\n"), message);
  return failed ? NULL : values;
}

// The first hull merges facets that are nearly flat. The second is of its vertices, in triangles.
int mesh_corners(const Mesh *mesh, double rounding, double detail, Arena *arena, Corners *corners,
                 Error *err) {
  SCOPED Arena scratch = {0};
  double extent = 0;
  for (size_t v = 0; v < mesh->nvertices; v++)
    extent = fmax(extent, norm(vec3_load(mesh->vertices[v])));
  const double flatness = fmax(FLATNESS * extent, ROUNDING_SPREAD * rounding);
  const char *options =
      arena_printf(&scratch, "Q12 C-%g W%g", flatness, fmax(2 * flatness, detail * extent));
  const double *is_vertex = read_hull(mesh, options, mark_vertices, &scratch, err);
  if (!is_vertex)
    return -1;

  Mesh kept = {.vertices = arena_alloc(&scratch, mesh->nvertices, sizeof *mesh->vertices)};
  for (size_t v = 0; v < mesh->nvertices; v++)
    if (is_vertex[v] > 0)
      memcpy(kept.vertices[kept.nvertices++], mesh->vertices[v], sizeof *mesh->vertices);
  const double *angles = read_hull(&kept, "QJ", sum_angles, &scratch, err);
  if (!angles)
    return -1;

  *corners = (Corners){.items = ARENA_NEW(arena, HullCorner, kept.nvertices)};
  for (size_t v = 0; v < kept.nvertices; v++)
    if (angles[v] > 0 && angles[v] < 2 * M_PI)
      corners->items[corners->count++] =
          (HullCorner){vec3_load(kept.vertices[v]), 4 - angles[v] / M_PI_2};
  return 0;
}
