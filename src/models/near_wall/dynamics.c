#include "models/near_wall/dynamics.h"

#include "models/near_wall/orientation.h"

#define LARGEST_EXPONENT 700 // Only a wild trial step goes beyond it.

// As WallGaps and SphereMotion, in lanes and in the wall's axes.
typedef struct {
  Lanes gap[2], stretch;
  Lanes share[2]; // the rate of each gap's unknown over that of the unknown for the normal velocity
  Lanes bend;     // the slope of stretch along the normal, over stretch
} Gaps;

typedef struct {
  Gaps gaps;
  Resistance resistance;
  Lanes contact_force, surface_force, reaction, normal_rate;
  Vecs force, torque, shear_rate, drift, drift_spin, velocity, spin;
} Motions;

INLINE Vecs load_in_wall_axes(int axis, const Lanes *from) {
  return (Vecs){from[axis], from[(axis + 1) % 3], from[(axis + 2) % 3]};
}

INLINE void store_in_world_axes(int axis, Vecs a, Lanes *to) {
  to[axis] = a.x;
  to[(axis + 1) % 3] = a.y;
  to[(axis + 2) % 3] = a.z;
}

// s a x n, where n is the first wall's normal.
INLINE Vecs across(const SphereNumbers *p, Lanes s, Vecs a) {
  return (Vecs){{0}, s * p->side * a.z, -(s * p->side) * a.y};
}

// X times the normal part of a, Y times the rest, and the coupling along the wall.
INLINE Vecs respond(Lanes X, Lanes Y, Vecs a, Vecs coupling) {
  return (Vecs){X * a.x, Y * a.y + coupling.y, Y * a.z + coupling.z};
}

INLINE Lanes hyperbolic_sine(Lanes x) {
  const Lanes e = lanes_expm1(lanes_min(lanes_all(LARGEST_EXPONENT), lanes_abs(x)));
  return lanes_select(x < 0, lanes_all(-0.5), lanes_all(0.5)) * (e + e / (e + 1));
}

INLINE Gaps find_gaps(const SphereKind *kind, const SphereNumbers *p, const Lanes *y) {
  const Lanes one = lanes_all(1);
  Gaps g = {{y[kind->gap_index[0]], one * INFINITY}, one, {one, -one}, {0}};
  if (kind->nwalls == 2)
    g.gap[1] = y[kind->gap_index[1]];
  if (!kind->is_exact)
    return g;
  Lanes slope[2] = {{0}, {0}}; // of each unknown against its gap
#pragma GCC unroll 2
  for (int wall = 0; wall < 2; wall++)
    if (wall < kind->nwalls) {
      const Lanes gap = g.gap[wall] = p->knee * hyperbolic_sine(g.gap[wall]);
      slope[wall] = 1 / lanes_sqrt(gap * gap + p->knee * p->knee);
      g.bend += facing(wall) * gap * slope[wall] * slope[wall] * slope[wall];
    }
  g.stretch = 1 / (slope[0] + slope[1]);
  g.share[0] = g.stretch * slope[0];
  g.share[1] = -g.stretch * slope[1];
  g.bend *= g.stretch;
  return g;
}

// The gap that the fluid and the surface forces see. Under exact drag the mode says which it is,
// and a trial step may go well past the cut-off before its event is found.
INLINE Lanes felt_gap(const SphereKind *kind, const SphereNumbers *p, Mask is_cut_off, Lanes gap) {
  if (!kind->is_exact)
    return lanes_max(gap, p->film);
  return lanes_select(is_cut_off, p->film, lanes_max(gap, 0.5 * p->film));
}

// What one wall adds to the drag of open fluid. Both gaps are in radii.
INLINE void add_wall(const SphereKind *kind, const SphereNumbers *p, int wall, Mask is_cut_off,
                     Lanes gap, Lanes felt, Resistance *sum) {
  const Resistance *cut = &p->at_cut_off;
  Resistance R;
  if (!lanes_any(~is_cut_off))
    R = *cut;
  else if (kind->is_exact)
    resistance_exact(&felt, &R);
  else
    R = resistance_first_order(lanes_abs(1 + gap));
  sum->Xt += lanes_select(is_cut_off, cut->Xt, R.Xt) - 1;
  sum->Yt += lanes_select(is_cut_off, cut->Yt, R.Yt) - 1;
  sum->Yc += facing(wall) * lanes_select(is_cut_off, cut->Yc, R.Yc);
  sum->Yr += lanes_select(is_cut_off, cut->Yr, R.Yr) - 1;
  sum->Xr += lanes_select(is_cut_off, cut->Xr, R.Xr) - 1;
  sum->Fs += lanes_select(is_cut_off, cut->Fs, R.Fs) - 1;
  sum->Ts += lanes_select(is_cut_off, cut->Ts, R.Ts) - 1;
}

INLINE Lanes penalty(const SphereKind *kind, const SphereNumbers *p, Lanes gap, Mask overlaps) {
  const Lanes w = p->contact_smoothing, zero = {0};
  if (kind->is_smoothed)
    return p->contact_stiffness *
           (lanes_max(-gap, zero) + w * lanes_log1p(lanes_exp(-lanes_abs(gap) / w)));
  return lanes_select(overlaps, -p->contact_stiffness * gap, zero);
}

// Each plane wall adds what it would add alone, and then a channel adds the rest.
INLINE void feel_walls(const SphereKind *kind, const SphereNumbers *p, const WallModes *modes,
                       Motions *m) {
  const Lanes one = lanes_all(1), zero = {0};
  Lanes felt[2] = {zero, zero};
  m->resistance = (Resistance){one, one, zero, one, one, one, one};
  m->contact_force = m->surface_force = zero;
  for (int wall = 0; wall < kind->nwalls; wall++) {
    const Lanes gap = m->gaps.gap[wall], D = felt_gap(kind, p, modes->is_cut_off[wall], gap);
    felt[wall] = D * p->per_radius;
    add_wall(kind, p, wall, modes->is_cut_off[wall], gap * p->per_radius, felt[wall],
             &m->resistance);
    m->contact_force += facing(wall) * penalty(kind, p, gap, modes->overlaps[wall]);
    m->surface_force +=
        facing(wall) * (surface_repulsion(&p->surface, D) - surface_attraction(&p->surface, D));
  }
  if (kind->channel != CHANNEL_NONE)
    channel_add_drag(&p->channel, kind->channel, kind->is_exact, felt, &m->resistance);
}

// Of the block of the resistance matrix that couples sliding and rolling.
INLINE Lanes per_determinant(const Resistance *R) {
  return 1 / (R->Yt * R->Yr - 0.75 * R->Yc * R->Yc);
}

// The flow is linear, or in a slit parabolic. In open fluid a free sphere would follow it by
// Faxen's law. Under exact drag it moves so that its drag balances the flow's loads.
INLINE void follow_flow(const SphereKind *kind, const SphereNumbers *p, Motions *m) {
  const Lanes a = p->radius, h = a + lanes_max(m->gaps.gap[0], lanes_all(0));
  // Both are per unit shear_rate.
  Lanes speed = h - (h * h + a * a * (1.0 / 3)) * p->per_width, spin = 0.5 - h * p->per_width;
  if (kind->is_exact) {
    const Resistance *R = &m->resistance;
    const Lanes force = speed * R->Fs, torque = spin * R->Ts;
    speed = (R->Yr * force + a * R->Yc * torque) * per_determinant(R);
    spin = (R->Yt * torque + 0.75 * p->per_radius * R->Yc * force) * per_determinant(R);
  }
  m->drift = vecs_scaled(speed, m->shear_rate);
  m->drift_spin = across(p, -spin, m->shear_rate);
}

// Without inertia: the motion at which drag balances the loads.
INLINE void balance(const SphereNumbers *p, Motions *m) {
  const Resistance *R = &m->resistance;
  const Lanes per = per_determinant(R), Yc = R->Yc * per;
  const Vecs U = vecs_scaled(p->per_drag, m->force), W = vecs_scaled(p->per_spin_drag, m->torque);
  m->normal_rate = p->side * U.x / (R->Xt * m->gaps.stretch);
  m->velocity =
      vecs_add(m->drift, respond(lanes_all(0), R->Yr * per, U, across(p, p->radius * Yc, W)));
  m->spin = vecs_add(m->drift_spin,
                     respond(1 / R->Xr, R->Yt * per, W, across(p, -0.75 * p->per_radius * Yc, U)));
  m->velocity.x = p->side * m->gaps.stretch * m->normal_rate;
}

INLINE Orientations orientation_in_world_axes(const SphereKind *kind, const Lanes *y) {
  return (Orientations){y[kind->scalar_index], vecs_load(y + Y_TURN)};
}

// The wall's axes are a rotation of the world's, so a quaternion's vector part changes as any does.
INLINE Orientations orientation_in_wall_axes(const SphereKind *kind, const Lanes *y) {
  return (Orientations){y[kind->scalar_index], load_in_wall_axes(kind->axis, y + Y_TURN)};
}

// The motion that formulas read. The velocities are those of a sphere with inertia.
INLINE void sense(const SphereKind *kind, const SphereNumbers *p, const Lanes *y, const Motions *m,
                  DriveStateLanes *state) {
  Vecs position = vecs_add(p->origin, load_in_wall_axes(kind->axis, y + Y_SHIFT));
  position.x = p->origin.x + p->side * m->gaps.gap[0];
  store_in_world_axes(kind->axis, position, state->position);
  if (kind->senses & SENSES_ROTATION)
    mats_store(orientation_matrix(orientation_in_world_axes(kind, y)), state->rotation);
  if (kind->inertial) {
    store_in_world_axes(kind->axis, m->velocity, state->velocity);
    store_in_world_axes(kind->axis, m->spin, state->angular_velocity);
  }
}

INLINE Vecs load_at(const SphereKind *kind, const SphereNumbers *p, SphereLoadName name, Lanes t,
                    const DriveStateLanes *state) {
  if (!(kind->driven >> name & 1))
    return p->load[name];
  Lanes value[3] = {0};
  drive_value_lanes(&p->drive[name], &t, state, value);
  // The components of an amplitude that are not given are NaN. It follows time alone, so the others
  // are known to be finite.
  for (int i = 0; (name == SPHERE_FORCE_AMPLITUDE || name == SPHERE_TORQUE_AMPLITUDE) && i < 3; i++)
    value[i] = lanes_select(lanes_abs(value[i]) < INFINITY, value[i], lanes_all(0));
  return load_in_wall_axes(kind->axis, value);
}

// Sets the shear rate, and the force and torque of all but the fluid and the walls.
INLINE void find_loads(const SphereKind *kind, const SphereNumbers *p, Lanes t, const Lanes *y,
                       Motions *m) {
  DriveStateLanes sensed;
  const DriveStateLanes *state = kind->senses ? &sensed : NULL;
  if (state)
    sense(kind, p, y, m, &sensed);
  m->force = vecs_add(load_at(kind, p, SPHERE_FORCE, t, state),
                      vecs_scaled(p->buoyant_mass, load_at(kind, p, SPHERE_GRAVITY, t, NULL)));
  m->torque = load_at(kind, p, SPHERE_TORQUE, t, state);
  m->shear_rate = load_at(kind, p, SPHERE_SHEAR, t, NULL);
  if (kind->oscillates) {
    const Lanes wave = lanes_sincos_turns(p->frequency * t).sin;
    m->force =
        vecs_add(m->force, vecs_scaled(wave, load_at(kind, p, SPHERE_FORCE_AMPLITUDE, t, NULL)));
    m->torque =
        vecs_add(m->torque, vecs_scaled(wave, load_at(kind, p, SPHERE_TORQUE_AMPLITUDE, t, NULL)));
  }
  if (kind->is_magnetic) {
    const Vecs moment = mats_apply(orientation_matrix(orientation_in_wall_axes(kind, y)),
                                   load_at(kind, p, SPHERE_MOMENT, t, NULL));
    m->torque = vecs_add(m->torque, vecs_cross(moment, load_at(kind, p, SPHERE_FIELD, t, NULL)));
  }
}

INLINE void take_velocities(const SphereKind *kind, const SphereNumbers *p, const WallModes *modes,
                            const Lanes *y, Motions *m) {
  m->velocity = load_in_wall_axes(kind->axis, y + Y_LINEAR);
  m->spin = load_in_wall_axes(kind->axis, y + Y_ANGULAR);
  m->normal_rate = lanes_select(modes->rests, lanes_all(0), m->velocity.x);
  m->velocity.x = p->side * m->gaps.stretch * m->normal_rate;
}

INLINE void move(const SphereKind *kind, const SphereNumbers *p, const WallModes *modes, Lanes t,
                 const Lanes *y, Motions *m) {
  const Lanes zero = {0};
  m->gaps = find_gaps(kind, p, y);
  m->velocity = m->spin = m->drift = m->drift_spin = (Vecs){0};
  m->normal_rate = zero;
  if (kind->inertial)
    take_velocities(kind, p, modes, y, m);
  find_loads(kind, p, t, y, m);
  feel_walls(kind, p, modes, m);
  if (kind->has_flow)
    follow_flow(kind, p, m);
  m->force.x += (m->contact_force + m->surface_force) * p->side;
  m->reaction = lanes_select(modes->rests, -m->force.x * p->side, zero);
  m->contact_force += m->reaction;
  m->force.x = lanes_select(modes->rests, zero, m->force.x);
  if (!kind->inertial)
    balance(p, m);
}

// The rate of the normal unknown w follows from mass (stretch w)' = force.
INLINE void accelerate(int axis, const SphereNumbers *p, const Motions *m, Lanes *ydot) {
  const Resistance *R = &m->resistance;
  const Vecs U = vecs_sub(m->velocity, m->drift), W = vecs_sub(m->spin, m->drift_spin);
  const Vecs drag = respond(R->Xt, R->Yt, U, across(p, -p->radius * R->Yc, W));
  const Vecs spin_drag = respond(R->Xr, R->Yr, W, across(p, 0.75 * p->per_radius * R->Yc, U));
  const Vecs force = vecs_sub(m->force, vecs_scaled(p->drag, drag));
  const Vecs torque = vecs_sub(m->torque, vecs_scaled(p->spin_drag, spin_drag));
  Vecs linear = vecs_scaled(p->per_virtual_mass, force);
  linear.x = (p->side * linear.x - m->gaps.bend * m->velocity.x * m->velocity.x) / m->gaps.stretch;
  store_in_world_axes(axis, linear, ydot + Y_LINEAR);
  store_in_world_axes(axis, vecs_scaled(p->per_inertia, torque), ydot + Y_ANGULAR);
}

INLINE void find_rates(const SphereKind *kind, const SphereNumbers *p, const WallModes *modes,
                       Lanes t, const Lanes *y, Lanes *ydot) {
  Motions m;
  move(kind, p, modes, t, y, &m);
  store_in_world_axes(kind->axis, m.velocity, ydot + Y_SHIFT);
  for (int wall = 0; wall < kind->nwalls; wall++)
    ydot[kind->gap_index[wall]] = m.gaps.share[wall] * m.normal_rate;
  Vecs turning = m.spin;
  if (kind->scalar_index) {
    const Orientations rate = orientation_rate(orientation_in_wall_axes(kind, y), m.spin);
    ydot[kind->scalar_index] = rate.scalar;
    turning = rate.vector;
  }
  store_in_world_axes(kind->axis, turning, ydot + Y_TURN);
  if (kind->inertial)
    accelerate(kind->axis, p, &m, ydot);
}

INLINE Mask everywhere(bool is_true) {
  return (Mask){0} - (int64_t)is_true;
}

INLINE WallModes modes_of(const StokesSphere *s) {
  return (WallModes){{everywhere(s->is_cut_off[0]), everywhere(s->is_cut_off[1])},
                     {everywhere(s->overlaps[0]), everywhere(s->overlaps[1])},
                     everywhere(s->rests[0] || s->rests[1])};
}

uint64_t near_wall_kind(const void *self) {
  const SphereKind *k = &((const StokesSphere *)self)->kind;
  const int flags = (k->scalar_index > 0) << 6 | k->is_magnetic << 5 | k->oscillates << 4 |
                    k->is_exact << 3 | k->inertial << 2 | k->is_smoothed << 1 | k->has_flow;
  const uint64_t drives = k->senses << NSPHERE_LOADS | k->driven;
  return 1 + (drives << 11 | (uint64_t)(flags << 4 | k->channel << 2 | k->axis));
}

KERNEL void near_wall_load(void *pack, int lane, const void *self) {
  SpherePack *p = pack;
  const StokesSphere *sphere = self;
  const WallModes modes = modes_of(sphere);
  p->kind = sphere->kind;
  lanes_copy_in(&p->modes, lane, &modes, sizeof modes);
  lanes_copy_in(&p->numbers, lane, &sphere->numbers, sizeof p->numbers);
}

KERNEL void near_wall_pack_rate(void *pack, const Lanes *t, const Lanes *y, Lanes *ydot) {
  const SpherePack *p = pack;
  find_rates(&p->kind, &p->numbers, &p->modes, *t, y, ydot);
}

INLINE void fill_lanes(const StokesSphere *sphere, const double *y, Lanes state[Y_COUNT]) {
  for (size_t i = 0; i < Y_COUNT; i++)
    state[i] = lanes_all(i < sphere->nstate ? y[i] : 0);
}

INLINE Vec3 first_in_world_axes(int axis, Vecs a) {
  const double x = a.x[0], y = a.y[0], z = a.z[0];
  return axis == 0 ? vec3(x, y, z) : axis == 1 ? vec3(z, x, y) : vec3(y, z, x);
}

INLINE WallGaps first_gaps(const Gaps *g) {
  return (WallGaps){{g->gap[0][0], g->gap[1][0]}, g->stretch[0]};
}

KERNEL Objection near_wall_rate(void *self, double t, const double *y, double *ydot) {
  const StokesSphere *sphere = self;
  const WallModes modes = modes_of(sphere);
  Lanes state[Y_COUNT], rate[Y_COUNT];
  fill_lanes(sphere, y, state);
  find_rates(&sphere->kind, &sphere->numbers, &modes, lanes_all(t), state, rate);
  for (size_t i = 0; i < sphere->nstate; i++)
    ydot[i] = rate[i][0];
  return NULL;
}

KERNEL WallGaps sphere_gaps(const StokesSphere *sphere, const double *y) {
  Lanes state[Y_COUNT];
  fill_lanes(sphere, y, state);
  const Gaps gaps = find_gaps(&sphere->kind, &sphere->numbers, state);
  return first_gaps(&gaps);
}

KERNEL void sphere_move(const StokesSphere *sphere, double t, const double *y,
                        SphereMotion *motion) {
  const WallModes modes = modes_of(sphere);
  const int axis = sphere->kind.axis;
  Lanes state[Y_COUNT];
  Motions m;
  fill_lanes(sphere, y, state);
  move(&sphere->kind, &sphere->numbers, &modes, lanes_all(t), state, &m);
  const Resistance *R = &m.resistance;
  *motion = (SphereMotion){.gaps = first_gaps(&m.gaps),
                           .resistance = {R->Xt[0], R->Yt[0], R->Yc[0], R->Yr[0], R->Xr[0]},
                           .contact_force = m.contact_force[0],
                           .surface_force = m.surface_force[0],
                           .reaction = m.reaction[0],
                           .force = first_in_world_axes(axis, m.force),
                           .torque = first_in_world_axes(axis, m.torque),
                           .shear_rate = first_in_world_axes(axis, m.shear_rate),
                           .drift = first_in_world_axes(axis, m.drift),
                           .drift_spin = first_in_world_axes(axis, m.drift_spin),
                           .velocity = first_in_world_axes(axis, m.velocity),
                           .spin = first_in_world_axes(axis, m.spin),
                           .normal_rate = m.normal_rate[0]};
}

KERNEL void sphere_rotation(const StokesSphere *sphere, const double *y, Mat3 *turned) {
  if (!sphere->kind.scalar_index) {
    *turned =
        mul(rotation(vec3_load(y + Y_TURN)), rotation(vec3_load(sphere->params.initial_rotation)));
    return;
  }
  Lanes state[Y_COUNT];
  fill_lanes(sphere, y, state);
  *turned = mats_lane(orientation_matrix(orientation_in_world_axes(&sphere->kind, state)), 0);
}

KERNEL void near_wall_sense(void *self, UNUSED double t, const double *y, UNUSED size_t body,
                            UNUSED unsigned senses, DriveState *sensed) {
  const StokesSphere *sphere = self;
  const WallModes modes = modes_of(sphere);
  Lanes state[Y_COUNT];
  fill_lanes(sphere, y, state);
  Motions m = {.gaps = find_gaps(&sphere->kind, &sphere->numbers, state)};
  take_velocities(&sphere->kind, &sphere->numbers, &modes, state, &m);
  DriveStateLanes lanes = {0};
  sense(&sphere->kind, &sphere->numbers, state, &m, &lanes);
  drive_state_of_first_lane(&lanes, sensed);
}

const SphereMotion *sphere_look(StokesSphere *sphere, double t, const double *y) {
  const size_t size = sphere->nstate * sizeof *y;
  if (t != sphere->seen.t || memcmp(y, sphere->seen.y, size) != 0) {
    sphere->seen.t = t;
    memcpy(sphere->seen.y, y, size);
    sphere_move(sphere, t, y, &sphere->seen.motion);
  }
  return &sphere->seen.motion;
}
