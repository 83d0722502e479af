// A mesh as the boundary of a solid.
#include "mesh/mesh.h"

#include <stdint.h>
#include <stdlib.h>

typedef struct {
  uint64_t ends; // lower vertex, higher vertex
  int triangle;
  int direction; // +1 if the triangle runs from the lower to the higher
} Edge;

static int compare_edges(const void *first, const void *second) {
  const Edge *a = first, *b = second;
  return a->ends != b->ends ? (a->ends > b->ends) - (a->ends < b->ends) : a->triangle - b->triangle;
}

static Edge *sorted_edges(const Mesh *mesh, Arena *arena) {
  Edge *edges = ARENA_NEW(arena, Edge, 3 * mesh->ntriangles);
  for (size_t t = 0; t < mesh->ntriangles; t++)
    for (size_t c = 0; c < 3; c++) {
      uint64_t a = (uint64_t)mesh->triangles[t][c], b = (uint64_t)mesh->triangles[t][(c + 1) % 3];
      edges[3 * t + c] = (Edge){a < b ? a << 32 | b : b << 32 | a, (int)t, a < b ? 1 : -1};
    }
  qsort(edges, 3 * mesh->ntriangles, sizeof *edges, compare_edges);
  return edges;
}

static int blame(const Mesh *mesh, const char *path, int triangle, Error *err) {
  return mesh->lines ? error_prefix(err, "%s:%d", path, mesh->lines[triangle])
                     : error_prefix(err, "%s: facet %d", path, triangle + 1);
}

// Union-find: a shell is named by its first triangle.
static int shell_of(int *parent, int triangle) {
  while (parent[triangle] != triangle)
    triangle = parent[triangle] = parent[parent[triangle]];
  return triangle;
}

static void join_shells(int *parent, int first, int second) {
  int a = shell_of(parent, first), b = shell_of(parent, second);
  parent[a < b ? b : a] = a < b ? a : b;
}

// Every edge must be run through as often in one direction as in the other.
static int check_edges(const Mesh *mesh, const char *path, int *parent, Arena *arena, Error *err) {
  const Edge *edges = sorted_edges(mesh, arena), *open = NULL, *reversed = NULL;
  size_t nopen = 0;
  for (size_t start = 0, end = 0; start < 3 * mesh->ntriangles; start = end) {
    int balance = 0;
    for (; end < 3 * mesh->ntriangles && edges[end].ends == edges[start].ends; end++) {
      balance += edges[end].direction;
      join_shells(parent, edges[start].triangle, edges[end].triangle);
    }
    if (balance % 2 && nopen++ == 0)
      open = &edges[start];
    else if (balance && !reversed)
      reversed = &edges[end - 1];
  }
  if (open) {
    error_write(err, "the mesh is not closed: it has %zu open edges, one of them on this face",
                nopen);
    return blame(mesh, path, open->triangle, err);
  }
  if (reversed) {
    error_write(err, "this face or its neighbour is inside out; make all normals point outwards");
    return blame(mesh, path, reversed->triangle, err);
  }
  return 0;
}

INLINE Mat3 corners_from(const Mesh *mesh, size_t t, Vec3 origin) {
  return mat3(mesh_corner(mesh, t, 0) - origin, mesh_corner(mesh, t, 1) - origin,
              mesh_corner(mesh, t, 2) - origin);
}

// How often the other shells wind round a point of this one, from their solid angles (Van Oosterom
// and Strackee, 1983).
static double winding_number(const Mesh *mesh, int *parent, int shell) {
  Vec3 point = apply_t(corners_from(mesh, (size_t)shell, vec3(0, 0, 0)), lanes_all(1.0 / 3));
  double half_angles = 0;
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    if (shell_of(parent, (int)t) == shell)
      continue;
    Mat3 X = corners_from(mesh, t, point);
    Vec3 a = X.row[0], b = X.row[1], c = X.row[2];
    half_angles += atan2(det(X), norm(a) * norm(b) * norm(c) + dot(a, b) * norm(c) +
                                     dot(b, c) * norm(a) + dot(c, a) * norm(b));
  }
  return half_angles / (2 * M_PI);
}

// A shell of negative volume is a cavity if it lies within the others, else it is inside out.
static int check_shells(const Mesh *mesh, const char *path, int *parent, Arena *arena, Error *err) {
  double *volumes = ARENA_NEW(arena, double, mesh->ntriangles), total = 0, area = 0;
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    Mat3 X = corners_from(mesh, t, mesh_corner(mesh, 0, 0));
    volumes[shell_of(parent, (int)t)] += det(X) / 6;
    total += det(X) / 6;
    area += norm(cross(X.row[1] - X.row[0], X.row[2] - X.row[0])) / 2;
  }
  double negligible = 1e-12 * area * sqrt(area);
  for (int shell = 0; shell < (int)mesh->ntriangles; shell++)
    if (volumes[shell] < -negligible && winding_number(mesh, parent, shell) < 0.5) {
      error_write(err, "the mesh is inside out from this face on (its volume is negative); "
                       "flip the normals so that they point outwards");
      return blame(mesh, path, shell, err);
    }
  return total > negligible ? 0 : error_set(err, "%s: the mesh encloses no volume", path);
}

int mesh_check_solid(const Mesh *mesh, const char *path, Error *err) {
  Arena scratch = {0};
  int *parent = ARENA_NEW(&scratch, int, mesh->ntriangles);
  for (size_t t = 0; t < mesh->ntriangles; t++)
    parent[t] = (int)t;
  bool failed = check_edges(mesh, path, parent, &scratch, err) ||
                check_shells(mesh, path, parent, &scratch, err);
  arena_free(&scratch);
  return failed ? -1 : 0;
}

// Sums over the tetrahedra between each triangle and a point of the mesh, then the centroid, so
// that a mesh far from the origin loses no digits.
void mesh_moments(const Mesh *mesh, MeshMoments *moments) {
  Vec3 origin = mesh_corner(mesh, 0, 0), first = {0};
  *moments = (MeshMoments){0};
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    Mat3 X = corners_from(mesh, t, origin);
    moments->volume += det(X) / 6;
    first += det(X) / 24 * (X.row[0] + X.row[1] + X.row[2]);
  }
  moments->centroid = origin + first / moments->volume;
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    Mat3 X = corners_from(mesh, t, moments->centroid);
    Vec3 Y = X.row[0] + X.row[1] + X.row[2];
    moments->second = add(moments->second, scaled(det(X) / 120, add(outer(Y, Y), mul_tn(X, X))));
  }
}
