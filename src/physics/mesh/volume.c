// Checks the shapes and meshes of solid bodies, and counts their pieces and cavities.
#include "physics/mesh/volume.h"

#include "physics/mesh/topology.h"

// The least focus_radius, as a share of the body's size. It is well above the distance at which
// points are merged.
#define FINEST_FOCUS 1e-5
// Two triangles lie on each other if the angle between them is below this, in rad.
#define SHUT 1e-6

// Six times the volume that each closed surface bounds, at its first triangle.
static double *shell_volumes(const Mesh *mesh, const Orientation **shells, Arena *arena) {
  const Sides edges = sides_list(*mesh->triangles, 3, mesh->ntriangles, arena);
  *shells = sides_orient(&edges, arena);
  double *volumes = ARENA_NEW(arena, double, mesh->ntriangles);
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    const size_t first = (size_t)(*shells)[t].piece;
    volumes[first] += det(mesh_offsets(mesh, mesh->triangles[t], mesh_corner(mesh, first, 0)));
  }
  return volumes;
}

VolumePieces volume_pieces(const Mesh *mesh) {
  SCOPED Arena scratch = {0};
  VolumePieces pieces = {0};
  const Orientation *shells;
  const double *volumes = shell_volumes(mesh, &shells, &scratch);
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    pieces.nsolids += volumes[t] > 0 && !mesh->ntetrahedra;
    pieces.ncavities += volumes[t] < 0;
  }
  if (mesh->ntetrahedra) {
    const Sides faces = sides_list(*mesh->tetrahedra, 4, mesh->ntetrahedra, &scratch);
    const Orientation *solids = sides_orient(&faces, &scratch);
    for (size_t t = 0; t < mesh->ntetrahedra; t++)
      pieces.nsolids += (size_t)solids[t].piece == t;
  }
  return pieces;
}

// The direction from an edge into its triangle.
INLINE Vec3 inwards(const Mesh *mesh, const Side *edge) {
  const Vec3 from = vec3_load(mesh->vertices[edge->vertices[0]]),
             along = vec3_load(mesh->vertices[edge->vertices[1]]) - from;
  Vec3 towards = {0};
  for (int k = 0; k < 3; k++)
    towards += mesh_corner(mesh, (size_t)edge->cell, k) - from;
  towards -= dot(towards, along) / dot(along, along) * along;
  return towards / norm(towards);
}

// The number of triangles if there is none.
static size_t find_seam(const Mesh *mesh) {
  SCOPED Arena scratch = {0};
  const Sides edges = sides_list(*mesh->triangles, 3, mesh->ntriangles, &scratch);
  for (size_t i = 0; i < edges.count; i++)
    for (size_t j = i + 1, end = i + sides_shared(&edges, i); j < end; j++)
      if (norm(inwards(mesh, &edges.items[i]) - inwards(mesh, &edges.items[j])) < SHUT)
        return (size_t)edges.items[i].cell;
  return mesh->ntriangles;
}

int volume_check(const VolumeShape *s, const char **culprit, Error *err) {
  *culprit = "inner_radius";
  if (s->shape == VOLUME_HOLLOW_SPHERE && s->inner_radius >= s->radius)
    return error_set(err, "inner_radius must be less than radius");
  *culprit = "focus_radius";
  const double finest =
      FINEST_FOCUS * (s->shape == VOLUME_BOX ? norm(vec3_load(s->edges)) : s->radius);
  if (s->focus_radius > 0 && s->focus_radius < finest)
    return error_set(err, "focus_radius must be at least %.2g for a body of this size", finest);
  return 0;
}

int volume_check_cells(const Mesh *mesh, const char *path, Error *err) {
  if (mesh->ninverted)
    return error_set(err, "%s: %zu of its %zu tetrahedra are inverted or flat; mend the mesh", path,
                     mesh->ninverted, mesh->ntetrahedra);
  return 0;
}

int volume_check_seams(const Mesh *mesh, const char *path, Error *err) {
  const size_t seam = find_seam(mesh);
  if (seam < mesh->ntriangles) {
    const Vec3 x = mesh_corner(mesh, seam, 0);
    return error_set(err,
                     "%s: at (%g, %g, %g), parts touch but their faces do not match, which leaves "
                     "a crack; fuse them, as with Gmsh's BooleanFragments",
                     path, x[0], x[1], x[2]);
  }
  return 0;
}

size_t volume_surface_vertices(const Mesh *mesh) {
  int(*nodes)[3] = mesh->triangle_midsides ? mesh->triangle_midsides : mesh->triangles;
  int last = 0;
  for (size_t t = 0; t < mesh->ntriangles; t++)
    for (int k = 0; k < 3; k++)
      last = nodes[t][k] > last ? nodes[t][k] : last;
  return (size_t)last + 1;
}
