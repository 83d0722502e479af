// Gives the faces, edges and vertices of a mesh the weights that count each point once.
#include "physics/mesh/weights.h"

#include "physics/mesh/topology.h"

PartWeights *mesh_part_weights(const Mesh *mesh, Arena *arena) {
  const size_t nsides = 3 * mesh->ntriangles;
  PartWeights *weights = ARENA_NEW(arena, PartWeights, mesh->ntriangles);
  SCOPED Arena scratch = {0};
  const Sides sides = sides_list((const int *)mesh->triangles, 3, mesh->ntriangles, &scratch);
  int *counted = ARENA_NEW(&scratch, int, mesh->nvertices); // by faces and edges
  for (size_t i = 0; i < nsides; i++) {
    weights[i / 3][PART_FACE] = 1;
    counted[mesh->triangles[i / 3][i % 3]]++;
  }
  // An edge is counted by each of its triangles, so the first of them takes back the surplus.
  for (size_t i = 0, shared; i < nsides; i += shared) {
    const Side *first = &sides.items[i];
    shared = sides_shared(&sides, i);
    const int surplus = (int)shared - 1;
    weights[first->cell][PART_EDGE + (first->opposite + 1) % 3] -= surplus;
    counted[first->vertices[0]] -= surplus;
    counted[first->vertices[1]] -= surplus;
  }
  for (size_t i = 0; i < nsides; i++) {
    int *count = &counted[mesh->triangles[i / 3][i % 3]];
    weights[i / 3][PART_CORNER + i % 3] = 1 - *count;
    *count = 1;
  }
  return weights;
}
