// Reads and checks the mesh file of the body.
#include "models/elastostatic/mesh_file.h"

#include "physics/mesh/volume.h"

// A triangle has no area if twice its area is below this share of the squares of two edges.
#define FLAT 1e-12

static int check_mesh(const Mesh *mesh, const char *path, Error *err) {
  if (volume_check_cells(mesh, path, err))
    return -1;
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    const Vec3 a = mesh_corner(mesh, t, 0), b = mesh_corner(mesh, t, 1) - a,
               c = mesh_corner(mesh, t, 2) - a;
    if (!(norm(cross(b, c)) > FLAT * (dot(b, b) + dot(c, c))))
      return error_set(err, "%s: the triangle at (%g, %g, %g) has no area; mend the mesh", path,
                       a[0], a[1], a[2]);
  }
  return mesh->ntetrahedra ? 0 : mesh_check_solid(mesh, path, err);
}

int mesh_file_load(Bytes content, const char *path, Arena *arena, const void **data, Error *err) {
  MeshFile *file = ARENA_NEW(arena, MeshFile, 1);
  Mesh *mesh = &file->mesh;
  *data = file;
  if (mesh_parse_body(content, path, arena, mesh, err) || check_mesh(mesh, path, err))
    return -1;
  const VolumePieces pieces = volume_pieces(mesh);
  if (pieces.nsolids != 1)
    return error_set(err,
                     "%s: it falls into %zu pieces that share no face, so they would not be held",
                     path, pieces.nsolids);
  if (volume_check_seams(mesh, path, err))
    return -1;
  file->has_cavity = pieces.ncavities;
  file->hash = mesh_hash(mesh);
  return 0;
}
