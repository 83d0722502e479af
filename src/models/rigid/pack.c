#include "models/rigid/pack.h"

#define BIT(unknown) (UINT64_C(1) << (unknown))

// What stays zero in a motion within the plane y = 0, and what else on the line x = y = 0.
#define OFF_PLANE                                                                                  \
  (BIT(Y_POSITION + 1) | BIT(Y_VELOCITY + 1) | BIT(Y_ROTATION + 1) | BIT(Y_ROTATION + 3) |         \
   BIT(Y_SPIN) | BIT(Y_SPIN + 2))
#define OFF_LINE                                                                                   \
  (BIT(Y_POSITION) | BIT(Y_VELOCITY) | BIT(Y_ROTATION + 2) | BIT(Y_ROLL) | BIT(Y_SPIN + 1))

uint64_t rigid_zeros(const RigidWorld *w, const double *y) {
  const Vec3 axis = w->bodies->roll_axis, pull = w->kinds->load.acceleration;
  if (!rigid_kind(w) || pull[1] != 0 || axis[0] != 0 || axis[2] != 0)
    return 0;
  uint64_t moving = 0;
  for (int i = 0; i < Y_BODY; i++)
    moving |= y[i] != 0 ? BIT(i) : 0;
  // A stretched spring would set the sphere moving. That of rolling acts about its own direction.
  for (Channel c = 0; c < CHANNELS; c++)
    if (w->law.has_spring[c]) {
      const double *stretch = y + Y_BODY + spring_offset(&w->law, c);
      moving |= (stretch[c == SLIDING] != 0 || stretch[2] != 0 ? OFF_PLANE : 0) |
                (stretch[c != SLIDING] != 0 ? OFF_LINE : 0);
    }
  if (moving & OFF_PLANE)
    return 0;
  return moving & OFF_LINE || pull[0] != 0 ? OFF_PLANE : OFF_PLANE | OFF_LINE;
}

uint64_t rigid_kind(const void *self) {
  const RigidWorld *w = self;
  const bool has_lanes = w->contacts.count && w->law.params->law < LAW_IMPULSE && w->is_ball &&
                         !w->has_drives && norm(w->kinds->load.torque) == 0;
  return has_lanes ? contact_law_kind(&w->law) << Y_BODY | w->layout->zeros : 0;
}

KERNEL void rigid_load(void *pack, int lane, const void *self) {
  RigidPack *p = pack;
  const RigidWorld *w = self;
  const RigidContact *contact = w->contacts.items;
  contact_law_load(&p->law, lane, contact->pair->law);
  const RateConstants own = rate_constants(w->bodies, w->kinds->load.acceleration);
  lanes_copy_in(&p->constants, lane, &own, sizeof own);
  p->radius[lane] = w->kinds->shape.radius;
  p->per_inertia[lane] = w->kinds->inverse_inertia.row[0][0];
  for (Channel c = 0; c < CHANNELS; c++)
    p->slips[c][lane] = -(int)contact->slips[c];
}

// A sphere's datum is its radius, so the height in its state is the gap.
KERNEL void rigid_pack_rate(void *pack, UNUSED const Lanes *t, const Lanes *y, Lanes *ydot) {
  const RigidPack *p = pack;
  const ContactLaw *law = &p->law;
  const Lanes zero = {0};
  const Vecs up = {zero, zero, lanes_all(1)}, arm = {zero, zero, -p->radius};
  const Vecs spin = vecs_load(y + Y_SPIN);
  const size_t rolling = Y_BODY + spring_offset(law, ROLLING);
  ContactPoints at = {.slips = {p->slips[SLIDING], p->slips[ROLLING]}};
  place_points(up, y[Y_POSITION + 2], vecs_add(vecs_load(y + Y_VELOCITY), vecs_cross(spin, arm)),
               &at);
  if (law->has_friction[ROLLING])
    at.speed[ROLLING] = levered(law, p->radius, up, spin);
  if (law->has_spring[SLIDING])
    at.stretch[SLIDING] = tangentials(vecs_load(y + Y_BODY), up);
  if (law->has_spring[ROLLING])
    at.stretch[ROLLING] = vecs_load(y + rolling);
  ContactForces f = {0};
  law_forces(law, &at, &f);
  const Vecs force = vecs_add(vecs_scaled(f.normal, up), f.friction[SLIDING]);
  Vecs torque = vecs_cross(arm, force);
  if (law->has_friction[ROLLING])
    torque = vecs_add(torque, levered(law, p->radius, up, f.friction[ROLLING]));
  body_rates(&p->constants, y, force, vecs_scaled(p->per_inertia, torque), ydot);
  if (law->has_spring[SLIDING])
    vecs_store(f.stretch_rate[SLIDING], ydot + Y_BODY);
  if (law->has_spring[ROLLING])
    vecs_store(f.stretch_rate[ROLLING], ydot + rolling);
}
