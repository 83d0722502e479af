// Recovers the pressure and the area of contact from the forces on the nodes.
//
// A node's force does not tell its pressure: an even pressure puts none on the corners of a
// six-node face. But a corner's linear shape function is its own quadratic one plus half of each of
// its two neighbours'. So the forces do give the mean pressure under that function, exactly.
//
// That mean blunts a peak. On a line, the same mean of those means blunts it twice as much again,
// so half of that change is taken back.
#include "models/elastostatic/pressure.h"

// For each sector of a corner, over the faces that it has.
typedef struct {
  double area, force; // weighted by its linear shape function
  double blunted;     // the same integral of the mean pressures
  int votes;          // its edges that are pressed, less those that are not
} CornerSums;

static double corner_area(const ElasticFace *face, int k) {
  return face->areas[k] + (face->areas[3 + k] + face->areas[3 + (k + 2) % 3]) / 2;
}

// A sector shares its force evenly among its faces.
static void sum_forces(const ElasticBody *body, const double *forces, CornerSums *sums,
                       Arena *arena) {
  const ElasticFace *end = body->faces + body->mesh.ntriangles;
  int *nfaces = ARENA_NEW(arena, int, body->first_sectors[body->nnodes]);
  for (const ElasticFace *face = body->faces; face < end; face++)
    for (int a = 0; a < TRI6_NODES; a++)
      nfaces[face->sectors[a]]++;
  for (const ElasticFace *face = body->faces; face < end; face++)
    for (int k = 0; k < 3; k++) {
      CornerSums *corner = &sums[face->sectors[k]];
      const size_t edges[2] = {face->sectors[3 + k], face->sectors[3 + (k + 2) % 3]};
      corner->area += corner_area(face, k);
      corner->force += forces[face->sectors[k]] / nfaces[face->sectors[k]];
      for (int i = 0; i < 2; i++) {
        corner->force += forces[edges[i]] / (2 * nfaces[edges[i]]);
        corner->votes += forces[edges[i]] > 0 ? 1 : -1;
      }
    }
  for (const ElasticFace *face = body->faces; face < end; face++) {
    double means[3];
    for (int k = 0; k < 3; k++)
      means[k] = sums[face->sectors[k]].force / sums[face->sectors[k]].area;
    for (int k = 0; k < 3; k++)
      sums[face->sectors[k]].blunted +=
          corner_area(face, k) * (means[k] + means[0] + means[1] + means[2]) / 4;
  }
}

static double corner_pressure(const CornerSums *corner) {
  return greater(0, (1.5 * corner->force - 0.5 * corner->blunted) / corner->area);
}

// A corner may carry no force amid the patch, so it counts as touching if most of its edges do.
// A node at the rim that carries under half of the mean pressure there counts only in part.
void pressure_recover(const ElasticBody *body, const ContactSolution *contact,
                      const bool *obstacles, ContactPatch *patch, Arena *arena) {
  *patch = (ContactPatch){0};
  if (!contact->ntouches)
    return;
  const size_t nsectors = body->first_sectors[body->nnodes];
  double *forces = ARENA_NEW(arena, double, nsectors);
  CornerSums *sums = ARENA_NEW(arena, CornerSums, nsectors);
  for (const NodalContact *touch = contact->touches; touch < contact->touches + contact->ntouches;
       touch++)
    if (!obstacles || obstacles[touch->obstacle]) {
      patch->force += touch->force * touch->normal;
      forces[touch->sector] += touch->force;
    }
  sum_forces(body, forces, sums, arena);
  patch->pressures = ARENA_NEW(arena, double, nsectors);
  for (const ElasticFace *face = body->faces; face < body->faces + body->mesh.ntriangles; face++)
    for (int a = 0; a < TRI6_NODES; a++) {
      const size_t sector = face->sectors[a], from = face->sectors[a % 3],
                   to = face->sectors[a < 3 ? a : (a + 1) % 3];
      if (forces[sector] > 0 || sums[sector].votes > 0) {
        patch->pressures[sector] = (corner_pressure(&sums[from]) + corner_pressure(&sums[to])) / 2;
        patch->peak = greater(patch->peak, patch->pressures[sector]);
        const double full = patch->pressures[sector] * body->sectors[sector].area / 2;
        const bool is_grazed = sums[sector].votes <= 0 && forces[sector] < full;
        patch->area += (is_grazed ? forces[sector] / full : 1) * tri6_area_share(a) * face->area;
      }
    }
}
