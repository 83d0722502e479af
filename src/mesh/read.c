#include "mesh/builder.h"

#include <string.h>
#include <strings.h>

static int parse_by_extension(Bytes content, const char *path, MeshBuilder *builder, Error *err) {
  const char *extension = strrchr(path_name(path), '.');
  if (extension && strcasecmp(extension, ".obj") == 0)
    return obj_parse(content, builder, err);
  if (extension && strcasecmp(extension, ".stl") == 0)
    return stl_parse(content, builder, err);
  return error_set(err, "unknown mesh format; use .obj or .stl");
}

int mesh_parse(Bytes content, const char *path, Arena *arena, Mesh *mesh, Error *err) {
  Arena scratch = {0};
  MeshBuilder builder = {.arena = &scratch};
  int status = parse_by_extension(content, path, &builder, err);
  if (status == 0)
    *mesh = mesh_merge_points(&builder.mesh, arena);
  arena_free(&scratch);
  if (status && builder.line)
    return error_prefix(err, "%s:%d", path, builder.line);
  if (status)
    return error_prefix(err, "%s", path);
  return mesh->ntriangles ? 0 : error_set(err, "%s: the file has no faces", path);
}
