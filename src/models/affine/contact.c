#include "models/affine/contact.h"

INLINE LaneMoments gather(const Moments *a, const Moments *b, const Moments *c, const Moments *d) {
#define GATHER(member)                                                                             \
  { a->member, b->member, c->member, d->member }
  const Lanes xy = GATHER(m2.row[0][1]), xz = GATHER(m2.row[0][2]), yz = GATHER(m2.row[1][2]);
  return (LaneMoments){GATHER(m0),
                       {GATHER(m1[0]), GATHER(m1[1]), GATHER(m1[2])},
                       {{GATHER(m2.row[0][0]), xy, xz},
                        {xy, GATHER(m2.row[1][1]), yz},
                        {xz, yz, GATHER(m2.row[2][2])}}};
}

// Facets fill the lanes with the triangles of one case, so they take the cases in turn. A case that
// is in several lanes is integrated once.
INLINE void integrate_facets(const AffinePack *pack, const LanePlacement *at, Mask wanted,
                             LaneMoments *out) {
  static const Moments touching[MAX_POWERS] = {{.m0 = NAN}};
  const Powers *powers = &pack->kind.law.powers;
  const Mask repeats = placement_repeats(at);
  Moments moments[LANES][MAX_POWERS];
  const Moments *of[LANES] = {touching, touching, touching, touching};
  for (int lane = 0; lane < LANES; lane++) {
    const AffineShape *shape = pack->shape[lane];
    const Placement one = {mats_lane(at->H, lane), at->height[lane], at->unit_gap[lane]};
    if (lane > 0 && repeats[lane] && wanted[lane - 1] && shape == pack->shape[lane - 1])
      of[lane] = of[lane - 1];
    else if (wanted[lane] &&
             facets_integrate(&shape->solid->facets, shape->workspace, &one, powers, moments[lane]))
      of[lane] = moments[lane];
  }
  for (int p = 0; p < powers->count; p++)
    out[p] = gather(of[0] + p, of[1] + p, of[2] + p, of[3] + p);
}

// The cases are taken in turn, as above.
INLINE SlipDirection slip_of_cells(const AffinePack *pack, const LanePlacement *at, Vecs v, Mats W,
                                   Lanes creep2, Mask wanted) {
  Mask repeats = placement_repeats(at);
  const Lanes slips[] = {v.x, v.y, W.x.x, W.x.y, W.x.z, W.y.x, W.y.y, W.y.z, creep2};
  for (size_t i = 0; i < sizeof slips / sizeof *slips; i++)
    repeats &= slips[i] == SHUFFLE(slips[i], slips[i], 0, 0, 1, 2);
  SlipDirection all = {0};
  Moments along[2] = {0};
  for (int lane = 0; lane < LANES; lane++) {
    const AffineShape *shape = pack->shape[lane];
    if (!wanted[lane])
      continue;
    if (!(lane > 0 && repeats[lane] && wanted[lane - 1] && shape == pack->shape[lane - 1])) {
      const Placement one = {mats_lane(at->H, lane), at->height[lane], at->unit_gap[lane]};
      const SurfaceSlip slip = {
          {vecs_lane(W.x, lane), vecs_lane(W.y, lane)}, {v.x[lane], v.y[lane]}, creep2[lane]};
      facets_integrate_slip(&shape->cells, &one, pack->kind.law.powers.power[0].exponent, &slip,
                            shape->friction_reach, along);
    }
    all.x.force[lane] = along[0].m0;
    all.y.force[lane] = along[1].m0;
    vecs_set_lane(&all.x.moment, lane, along[0].m1);
    vecs_set_lane(&all.y.moment, lane, along[1].m1);
  }
  return all;
}

KERNEL void affine_contact_by_quadrature(const AffinePack *pack, const Lanes *y,
                                         const Lanes *creep2, const Mask *wanted,
                                         AffineContact *contact) {
  static const LaneMoments none;
  const AffineConstants *k = &pack->constants;
  const TractionLaw *law = &pack->kind.law;
  const LanePlacement at = {mats_scaled_columns(mats_load(y + Y_P), k->stretch), y[Y_C + 2],
                            k->rest_gap};
  LaneMoments m[MAX_POWERS];
  if (pack->kind.shape == AFFINE_ELLIPSOID) {
    const RingRule *rules[LANES];
    for (int lane = 0; lane < LANES; lane++)
      rules[lane] = (*wanted)[lane] ? &pack->shape[lane]->rule : NULL;
    rings_integrate_lanes(rules, &at, &law->powers, m);
  } else {
    integrate_facets(pack, &at, *wanted, m);
  }

  Traction normal = {0};
  for (int i = 0; i < law->nnormal; i++) {
    normal.force += k->coefficient[i] * m[i].m0;
    normal.moment = vecs_add(normal.moment, vecs_scaled(k->coefficient[i], m[i].m1));
  }
  const bool drags = law->powers.count > law->nnormal;
  const Vecs v = vecs_load(y + Y_C_DOT);
  const Mats W = mats_scaled_columns(mats_load(y + Y_P_DOT), k->stretch);
  const LaneMoments friction = *(drags ? &m[law->friction_power] : &none);
  const LaneMoments damping = *(drags ? &m[law->damping_power] : &none);
  const bool is_patch = creep2 && pack->kind.shape == AFFINE_ELLIPSOID;
  AffineContact found =
      add_tractions(false, k, v, W, normal, friction, is_patch ? as_point(damping) : damping);
  if (is_patch) {
    const Vecs down = vecs_scaled(-1 / mats_det(at.H), vecs_cross(at.H.x, at.H.y)); // -H^-1 n
    const Mats flatten = mats_shifted(mats_outer(down, at.H.z), lanes_all(1));
    found = add_friction(pack, found, v, W, normal.force, as_point(m[0]),
                         slip_of_patch(m[0], flatten, v, W, *creep2));
  } else if (creep2) {
    const Mask rubs = *wanted & (k->coulomb > 0) &
                      (k->coefficient[0] * m[0].m0 > NEGLIGIBLE_LOAD * k->usual_load);
    found = add_friction(pack, found, v, W, normal.force, m[0],
                         slip_of_cells(pack, &at, v, W, *creep2, rubs));
  }
  contact->force = vecs_select(*wanted, found.force, contact->force);
  contact->moment = mats_select(*wanted, mats_mul_nt(found.moment, at.H), contact->moment);
  contact->loss = lanes_select(*wanted, found.loss, contact->loss);
}
