// Extrapolates stresses and plastic strains from the integration points to the nodes.
//
// The spare slots hold the sums of the stress's diagonal with the number of elements, of its other
// entries with the plastic strain, and of the elements' greatest von Mises stress at a point with
// the von Mises stress of the back stress.
#include "models/solid/stresses.h"

#include "models/solid/batch.h"
#include "models/solid/ringing.h"

// `time` is NULL for the stresses as they are.
KERNEL static void extrapolate_patch(Elements *e, Patch *patch, const void *time) {
  const bool yields = !isinf(patch->material->law.yield_stress);
  const Lanes zero = {0};
  for (int i = 0; i < 2 + yields; i++)
    patch_clear(patch, e->spare[i].items);
  for (size_t k = patch->first_batch; k < patch->end_batch; k++) {
    const TetBatch *batch = &e->batches.items[k];
    const Lanes weight = lanes_select(batch->volumes[0] > 0, zero + 1, zero);
    BatchStresses smoothed;
    const BatchStresses *own = time ? &smoothed : &e->stresses[k];
    if (time)
      ringing_read(e, patch, k, *(const double *)time, &smoothed);
    Tensors halves[4];
    Lanes strains[4] = {0}, backs[4] = {0}, greatest = zero;
    for (int p = 0; patch->material->law.kinematic_hardening > 0 && p < TET10_POINTS; p++) {
      const Lanes back = weight * tensors_von_mises(e->trial_back[k].points[p].stress);
      for (int c = 0; c < 4; c++)
        backs[c] += 0.5 * tet10_extrapolation(c, p) * back;
    }
    for (int c = 0; c < 4; c++) {
      halves[c] = tensors_scaled(0.5 * weight, stresses_at_corner(own, c));
      for (int p = 0; yields && p < TET10_POINTS; p++)
        strains[c] +=
            0.5 * tet10_extrapolation(c, p) * weight * e->trial[k].points[p].plastic_strain;
      if (yields)
        greatest = lanes_max(greatest, weight * tensors_von_mises(own->stress[c]));
    }
#pragma GCC unroll 10
    for (int a = 0; a < TET10_NODES; a++) {
      const int i = tet10_end(a, 0), j = tet10_end(a, 1);
      batch_add_tensor(e, batch, a, tensors_add(halves[i], halves[j]), weight,
                       strains[i] + strains[j]);
      if (yields)
        batch_add(batch, a, (Vecs){greatest, backs[i] + backs[j], zero}, zero, e->spare[2].items);
    }
  }
}

void stresses_extrapolate(Elements *e) {
  elements_each(e, extrapolate_patch, NULL);
}

void stresses_read(Elements *e, double t) {
  elements_each(e, extrapolate_patch, e->ringing ? &t : NULL);
}

typedef struct {
  SymMat3 stress;
  double von_mises, plastic_strain;
} NodeMean;

// Extrapolation must not carry a stress beyond the yield surface. Viscosity may, but then it does
// so at the points too.
INLINE NodeMean mean_in(const Elements *e, int node, const SolidMaterial *material) {
  const IndexRange span = e->slot_spans[node];
  const bool yields = !isinf(material->law.yield_stress);
  Lanes diagonal = {0}, off = {0}, limits = {0};
  for (const int *s = e->slots_of + span.first; s < e->slots_of + span.first + span.count; s++)
    if (e->slot_materials.items[*s] == material) {
      diagonal += e->spare[0].items[*s];
      off += e->spare[1].items[*s];
      if (yields)
        limits += e->spare[2].items[*s];
    }
  const double share = 1 / diagonal[3], strain = off[3] > 0 ? share * off[3] : 0;
  const double mean = (diagonal[0] + diagonal[1] + diagonal[2]) * (1.0 / 3);
  const Vec3 d = diagonal - mean;
  const double von_mises = share * sqrt(1.5 * dot(d, d) + 3 * dot(off, off));
  if (yields) {
    const Material *m = &material->law;
    const double back =
        limits[1] > 0 ? fmin(share * limits[1], m->kinematic_hardening / m->kinematic_recovery) : 0;
    const double limit = fmax(material_flow_stress(m, strain) + back, share * limits[0]);
    const double kept = share * limit / von_mises;
    if (von_mises > limit)
      return (NodeMean){{kept * d + share * mean, kept * off}, limit, strain};
  }
  return (NodeMean){{share * diagonal, share * off}, von_mises, strain};
}

// Slots of one material are next to each other. This gives NULL for all but the first of them.
INLINE const SolidMaterial *new_material(const Elements *e, int node, int i) {
  const int *slot = e->slots_of + e->slot_spans[node].first + i;
  const SolidMaterial *material = e->slot_materials.items[*slot];
  return i && material == e->slot_materials.items[slot[-1]] ? NULL : material;
}

KERNEL void stresses_at(const Elements *e, int node, const SolidMaterial *material,
                        NodeStress *value) {
  double greatest = -1;
  for (int i = 0; i < e->slot_spans[node].count; i++) {
    const SolidMaterial *own = new_material(e, node, i);
    if (!own || (material && own != material))
      continue;
    const NodeMean mean = mean_in(e, node, own);
    if (!(mean.von_mises <= greatest))
      *value = (NodeStress){sym_matrix(&mean.stress), mean.plastic_strain};
    greatest = fmax(greatest, mean.von_mises);
  }
}

// No principal stress exceeds the mean by more than two thirds of the von Mises stress.
KERNEL void stresses_raise_peaks(const Elements *e, int node, const SolidMaterial *material,
                                 SolidPeaks *peaks) {
  for (int i = 0; i < e->slot_spans[node].count; i++) {
    const SolidMaterial *own = new_material(e, node, i);
    if (!own || (material && own != material))
      continue;
    const NodeMean mean = mean_in(e, node, own);
    const Vec3 d = mean.stress.diagonal;
    if (mean.von_mises > peaks->von_mises)
      peaks->von_mises = mean.von_mises;
    if (mean.plastic_strain > peaks->plastic_strain)
      peaks->plastic_strain = mean.plastic_strain;
    if (d[0] + d[1] + d[2] + 2 * mean.von_mises > 3 * peaks->principal)
      peaks->principal = fmax(peaks->principal, sym_eigenvalues(&mean.stress)[0]);
  }
}
