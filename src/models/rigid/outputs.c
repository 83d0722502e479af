#include "models/rigid/outputs.h"

#include "models/rigid/contacts.h"
#include "models/rigid/forces.h"
#include "models/rigid/impulses.h"
#include "models/rigid/march.h"
#include "solver/peak.h"

enum { NEEDS_GAP = 2, NEEDS_FORCE = 4, NEEDS_OVERLAP = 8, NEEDS_MOMENTA = 16 };
enum { FRAME_RINGS = 9, CROWD = 30, CROWD_RINGS = 5 }; // Spheres are drawn coarser in a crowd.

#define ROW_STRUCT RigidSignals

// clang-format off
#define CONTACT_SIGNALS(force_doc) \
  {SIGNAL(gap), SCALAR, "m", "Least gap to another body or an obstacle", \
   .needs = NEEDS_GAP | NEEDS_STEP_ENDS, .has_kinks = true}, \
  {SIGNAL(penetration), SCALAR, "m", "Greatest overlap with another body or an obstacle", \
   .needs = NEEDS_OVERLAP | NEEDS_STEP_ENDS, .has_kinks = true}, \
  {SIGNAL(force), VECTOR, "N", (force_doc), .needs = NEEDS_FORCE | NEEDS_STEP_ENDS}
// Only those of a lone body are its unknowns.
#define BODY_SIGNALS(force_doc, is_unknown) \
  {SIGNAL(position), VECTOR, "m", "Position of the centre of mass", .needs = 0}, \
  {SIGNAL(velocity), VECTOR, "m s-1", "Velocity of the centre of mass", \
   .unknown = (is_unknown) ? 1 + Y_VELOCITY : 0}, \
  CONTACT_SIGNALS(force_doc), \
  {SIGNAL(kinetic_energy), SCALAR, "J", "Kinetic energy", .needs = 0}, \
  {SIGNAL(rotation), MATRIX, "1", "Rotation from the first body's axes to the world's", \
   .is_free = true}, \
  {SIGNAL(angular_velocity), VECTOR, "rad s-1", \
   "Angular velocity in the world's axes, averaged by mass", \
   .unknown = (is_unknown) ? 1 + Y_SPIN : 0}, \
  {SIGNAL(momentum), VECTOR, "kg m s-1", "Linear momentum", .needs = NEEDS_MOMENTA}, \
  {SIGNAL(angular_momentum), VECTOR, "kg m2 s-1", "Angular momentum about the origin", \
   .needs = NEEDS_MOMENTA}
// clang-format on

const Signal rigid_signals[] = {BODY_SIGNALS("Force of the obstacles on the bodies", true), {0}};
const Signal rigid_body_signals[] = {BODY_SIGNALS("Force of all its contacts", false), {0}};
const Signal rigid_obstacle_signals[] = {
    {SIGNAL(position), VECTOR, "m", "Position of its center", .is_free = true},
    {SIGNAL(velocity), VECTOR, "m s-1", "Its velocity", .is_free = true},
    CONTACT_SIGNALS("Force on the bodies"),
    {0},
};

// The members from `first` to just before `end`.
typedef struct {
  int first, end;
} MemberRange;

INLINE bool involves(MemberRange range, int first, int second) {
  return (first >= range.first && first < range.end) ||
         (second >= range.first && second < range.end);
}

// Time steps have found the points that touch. Only if none does are all pairs looked at, and not
// through the world's own, whose memory must not depend on the outputs.
static double least_marched_gap(RigidWorld *w, MemberRange range, bool is_wanted_if_open) {
  double least = INFINITY;
  for (size_t i = 0; i < w->contacts.count; i++)
    if (involves(range, w->contacts.items[i].pair->first, w->contacts.items[i].pair->second))
      least = at_most(w->points.items[i].gap, least);
  if (!isinf(least) || !is_wanted_if_open)
    return least;
  SCOPED Arena scratch = {0};
  for (int a = 0; is_body(w, a); a++)
    for (int b = a + 1; (size_t)b < count_members(w); b++)
      if (involves(range, a, b) && members_are_near(w, a, b, least)) {
        ShapePair *pair =
            pair_create(member_shape(w, a), member_shape(w, b), &w->tolerance.pair, &scratch);
        least = fmin(least, pair_gap(pair, &w->motions[a], &w->motions[b]));
      }
  return least;
}

// Where nothing can touch, the gap is given as the size of the least body.
INLINE void observe_gap(RigidWorld *w, MemberRange range, unsigned needs, RigidSignals *out) {
  double least = INFINITY;
  if (w->march)
    least = least_marched_gap(w, range, needs & NEEDS_GAP);
  else
    FOR_EACH_PAIR (pair, w->pairs)
      if (involves(range, pair->first, pair->second) &&
          (isinf(least) || pair_is_near(w, pair, at_least(least, 0))))
        least = at_most(pair_gap(PLACED(w, pair)), least);
  out->gap = isinf(least) ? w->size : least;
  out->penetration = least < 0 ? -least : 0;
}

INLINE void observe_bodies(RigidWorld *w, const double *y, MemberRange range, unsigned needs,
                           RigidSignals *out) {
  Vec3 position = {0}, velocity = {0}, spin = {0}, turning = {0};
  double mass = 0, energy = 0;
  for (int i = range.first; i < range.end; i++) {
    const BodyKind *kind = kind_of(w, i);
    const BodyMotion *m = &w->motions[i];
    // A running mean gives a lone body's values exactly.
    const double share = kind->mass / (mass += kind->mass);
    const Vec3 own_spin = apply_t(m->rotation, m->spin), own = apply_t(kind->inertia, own_spin);
    position += share * (place_of(m) - position);
    velocity += share * (m->velocity - velocity);
    spin += share * (m->spin - spin);
    energy += kind->mass * dot(m->velocity, m->velocity) + dot(own_spin, own);
    if (needs & NEEDS_MOMENTA)
      turning += apply(m->rotation, own) + kind->mass * cross(place_of(m), m->velocity);
  }
  vec3_store(position, out->position);
  vec3_store(velocity, out->velocity);
  vec3_store(spin, out->angular_velocity);
  vec3_store(mass * velocity, out->momentum);
  vec3_store(turning, out->angular_momentum);
  out->kinetic_energy = energy / 2;
  mat3_store(true_rotation(&w->bodies[range.first], y + Y_BODY * (size_t)range.first),
             out->rotation);
}

INLINE Vec3 force_on(const RigidWorld *w, MemberRange range) {
  Vec3 sum = {0};
  for (int i = range.first; i < range.end; i++)
    sum += w->loads[i][0];
  return sum;
}

KERNEL Objection rigid_observe(void *self, double t, const double *y,
                               UNUSED const double *integrals, unsigned needs, double *signals) {
  RigidWorld *w = self;
  RigidSignals *out = (RigidSignals *)signals;
  const MemberRange bodies = {0, (int)w->nbodies}, obstacles = {bodies.end, (int)count_members(w)};
  Objection objection = NULL;
  if (needs & NEEDS_FORCE) {
    if (w->march)
      march_find_loads(w, t);
    else
      objection =
          (w->layout->form == FORM_STEPPED ? impulses_find_loads : forces_find_loads)(w, t, y);
    vec3_store(0 - force_on(w, obstacles), out->force);
  }
  world_place(w, t, y);
  observe_bodies(w, y, bodies, needs, out);
  if (needs & (NEEDS_GAP | NEEDS_OVERLAP))
    observe_gap(w, bodies, needs, out);
  return objection;
}

KERNEL Objection rigid_observe_item(void *self, UNUSED double t, const double *y, ItemKind kind,
                                    size_t index, unsigned needs, double *signals) {
  RigidWorld *w = self;
  RigidSignals *out = (RigidSignals *)signals;
  const int first = (int)(kind == ITEM_BODY ? w->kinds[index].first : w->nbodies + index);
  const MemberRange range = {first, first + (kind == ITEM_BODY ? w->kinds[index].params.count : 1)};
  if (kind == ITEM_BODY) {
    observe_bodies(w, y, range, needs, out);
  } else {
    vec3_store(place_of(&w->motions[first]), out->position);
    vec3_store(w->motions[first].velocity, out->velocity);
  }
  if (needs & NEEDS_FORCE)
    vec3_store(0 + (kind == ITEM_BODY ? 1.0 : -1.0) * force_on(w, range), out->force);
  if (needs & (NEEDS_GAP | NEEDS_OVERLAP))
    observe_gap(w, range, needs, out);
  return NULL;
}

static BodyMotion true_motion(const RigidWorld *w, size_t body, const double *y) {
  BodyMotion motion = {.datum = w->motions[body].datum};
  body_unpack(w->bodies[body].kind, y + Y_BODY * body, &motion);
  motion.rotation = true_rotation(&w->bodies[body], y + Y_BODY * body);
  return motion;
}

void rigid_sense(void *self, UNUSED double t, const double *y, size_t item, UNUSED unsigned senses,
                 DriveState *state) {
  const RigidWorld *w = self;
  const BodyMotion motion = true_motion(w, w->kinds[item].first, y);
  body_sense(&motion, state);
}

// The engine draws the obstacles of a scene. That of the parameter `obstacle` follows the bodies.
static Mesh drawn_mesh(const RigidWorld *w, size_t member) {
  if (member < w->nbodies)
    return w->bodies[member].kind->drawn;
  return w->reported->support == SUPPORT_MESH ? *(const Mesh *)w->reported->obstacle : (Mesh){0};
}

static Mesh draw_kind(const RigidWorld *w, const BodyKind *kind, Arena *arena) {
  if (kind->shape.kind != SHAPE_SPHERE)
    return shape_surface(&kind->shape, arena);
  Mesh mesh = mesh_unit_sphere(w->nbodies > CROWD ? CROWD_RINGS : FRAME_RINGS, arena);
  for (size_t v = 0; v < mesh.nvertices; v++)
    vec3_store(kind->shape.radius * vec3_load(mesh.vertices[v]), mesh.vertices[v]);
  return mesh;
}

Frame rigid_frame(void *self, Arena *arena) {
  RigidWorld *w = self;
  for (BodyKind *kind = w->kinds; kind < w->kinds + w->nkinds; kind++)
    kind->drawn = draw_kind(w, kind, arena);
  size_t ntriangles = 0, nnodes = 0;
  for (size_t i = 0; i <= w->nbodies; i++)
    ntriangles += drawn_mesh(w, i).ntriangles;
  int(*triangles)[3] = arena_alloc(arena, ntriangles, sizeof *triangles), (*next)[3] = triangles;
  for (size_t i = 0; i <= w->nbodies; i++) {
    const Mesh mesh = drawn_mesh(w, i);
    for (size_t t = 0; t < mesh.ntriangles; t++, next++)
      for (int k = 0; k < 3; k++)
        (*next)[k] = (int)nnodes + mesh.triangles[t][k];
    nnodes += mesh.nvertices;
  }
  return (Frame){nnodes, ntriangles, (const int(*)[3])triangles};
}

void rigid_place_nodes(void *self, UNUSED double t, const double *y, double *positions) {
  const RigidWorld *w = self;
  for (size_t i = 0; i <= w->nbodies; i++) {
    const Mesh mesh = drawn_mesh(w, i);
    const BodyMotion motion = i < w->nbodies
                                  ? true_motion(w, i, y)
                                  : (BodyMotion){.rotation = isotropic(w->reported->mesh_scale)};
    for (size_t v = 0; v < mesh.nvertices; v++, positions += 3)
      vec3_store(place_of(&motion) + apply(motion.rotation, vec3_load(mesh.vertices[v])),
                 positions);
  }
}
