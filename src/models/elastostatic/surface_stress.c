// Corrects the nodal stresses on the surface so that they agree with the loads there.
//
// Cells give the strain along the surface better than that across it. So where the normal stress is
// known, it is imposed by a change of the strain across the surface alone.
#include "models/elastostatic/surface_stress.h"

// A support along an axis leaves the normal stress known if the normal has less than this of it.
#define GRAZING 1e-3

// The normal stress that the loads put on a face. NaN if a support or an obstacle adds to it.
static double normal_stress(const ElasticSetup *s, const double *amounts, size_t f,
                            const bool *touches) {
  const ElasticFace *face = &s->body->faces[f];
  Vec3 n = {0};
  for (int a = 0; a < TRI6_NODES; a++) {
    if (touches[face->nodes[a]])
      return NAN;
    n += face->vector_areas[a] / face->area;
  }
  double sum = 0;
  for (size_t r = 0; r < s->scene->regions.count; r++) {
    const ElasticRegion *region = &s->regions[r];
    const double *own = region_amounts(amounts, r);
    if (!region->faces[f])
      continue;
    if (norm(n * vec3(region->holds[0], region->holds[1], region->holds[2])) > GRAZING)
      return NAN;
    sum += dot(n, vec3_load(own + AMOUNT_FORCE)) / region->area - own[AMOUNT_PRESSURE];
  }
  return sum;
}

// Not at an inward edge, where the stress has no limit; nor where more than three sectors meet.
static bool is_convex(const NodeSector *sectors, size_t count) {
  bool convex = count <= 3;
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j < i; j++)
      convex &=
          dot(sectors[i].normal - sectors[j].normal, sectors[i].offset - sectors[j].offset) > 0 &&
          dot(sectors[i].normal, sectors[j].normal) > -SHARP_COSINE;
  return convex;
}

// On a plane of symmetry, the sector and its mirror image have a normal that lies in that plane.
INLINE Vec3 mirrored_normal(Vec3 normal, Vec3 held) {
  const Vec3 within = (1 - held) * normal;
  if (2 * dot(within, within) - 1 > SHARP_COSINE)
    return within / norm(within);
  return normal;
}

// Adds the strains e_i n_i n_i that give each sector its normal stress, if that is known.
INLINE void impose(Elasticity m, const Vec3 *normals, const double *wanted, size_t count,
                   Mat3 *stress) {
  Mat3 A = isotropic(1), changes[3];
  Vec3 misfits = {0};
  for (size_t j = 0; j < count; j++)
    changes[j] = hooke(m, outer(normals[j], normals[j]));
  for (size_t i = 0; i < count; i++) {
    const Mat3 nn = outer(normals[i], normals[i]);
    for (size_t j = 0; !isnan(wanted[i]) && j < count; j++)
      A.row[i][j] = ddot(nn, changes[j]);
    misfits[i] = isnan(wanted[i]) ? 0 : wanted[i] - ddot(nn, *stress);
  }
  const Vec3 strains = apply(inverse(A), misfits);
  for (size_t j = 0; j < count; j++)
    *stress = add(*stress, scaled(strains[j], changes[j]));
}

KERNEL void surface_stress_impose(const ElasticSetup *s, const double *amounts, double share,
                                  const ContactSolution *contact, const NodalStress *stress) {
  const ElasticBody *body = s->body;
  SCOPED Arena scratch = {0};
  bool *touches = ARENA_NEW(&scratch, bool, body->nnodes);
  double *wanted = ARENA_NEW(&scratch, double, body->first_sectors[body->nnodes]);
  const Vec3 *held = held_directions(s, &scratch);
  for (size_t i = 0; i < contact->ntouches; i++)
    touches[contact->touches[i].node] = true;
  for (size_t f = 0; f < body->mesh.ntriangles; f++) {
    const double own = share * normal_stress(s, amounts, f, touches);
    for (size_t facet = FACETS_PER_FACE * f; facet < FACETS_PER_FACE * (f + 1); facet++)
      for (int k = 0; k < 3; k++) {
        const size_t sector = facet_sector(body, facet, k);
        wanted[sector] += body->facets[facet].hat_areas[k] / body->sectors[sector].area * own;
      }
  }
  for (size_t v = 0; v < body->nnodes; v++) {
    const size_t first = body->first_sectors[v], count = body->first_sectors[v + 1] - first,
                 at = stress->starts[v];
    if (stress->starts[v + 1] > at + 1 || !is_convex(body->sectors + first, count))
      continue;
    Vec3 normals[3];
    for (size_t i = 0; i < count; i++)
      normals[i] = mirrored_normal(body->sectors[first + i].normal, held[v]);
    impose(s->materials[stress->materials[at]], normals, wanted + first, count,
           &stress->values[at]);
  }
}
