// What the readers of the mesh formats share. Private to this folder.
#pragma once

#include "mesh/mesh.h"

typedef struct {
  Mesh mesh;
  Arena *arena;
  int line; // being read; 0 in a binary file
} MeshBuilder;

// Cuts the next word off *cursor, in place. NULL at the end.
char *builder_next_word(char **cursor);
// Reads three coordinates from *cursor.
int builder_read_vertex(MeshBuilder *builder, char **cursor, Error *err);
int builder_add_vertex(MeshBuilder *builder, const double point[3], Error *err);
// Splits a polygon of existing vertices into triangles. Overwrites `corners`.
int builder_add_polygon(MeshBuilder *builder, int *corners, size_t count, Error *err);

int obj_parse(Bytes content, MeshBuilder *builder, Error *err);
int stl_parse(Bytes content, MeshBuilder *builder, Error *err);

// Copies `raw` to the arena, with near points merged, and without the unused points and the
// collapsed triangles.
Mesh mesh_merge_points(const Mesh *raw, Arena *arena);
