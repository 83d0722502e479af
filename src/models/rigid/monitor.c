#include "models/rigid/monitor.h"

#include "models/rigid/contacts.h"
#include "models/rigid/forces.h"
#include "models/rigid/placement.h"
#include "models/rigid/stepping.h"

#define DEEP_OVERLAP 0.1  // of the size
#define ROUTINE_STEP 0.01 // of the time: a routine's force may change with it, while all is at rest
#define PAST_PARTING 1.02 // of the time in which a point would part at its present speed

enum {
  WARN_DEEP_OVERLAP = 1,
  WARN_JAMMED = 8,
  WARN_STARTS_INSIDE = 16,
  WARN_MISSES_OBSTACLE = 32,
  WARN_RING_CONTACT = 64
};
// Only the results of 0.1.0 have the second bit and the third.
const char *const rigid_warnings[] = {
    "deep_overlap",  "no_dynamic_friction", "doubled_contact", "jammed",
    "starts_inside", "misses_obstacle",     "ring_contact",    NULL};

// A bound on how fast the curve of a point's path, and the loads, can turn it away, in m s-2.
INLINE double turning_away(const RigidWorld *w, const RigidPair *pair, const PairPoint *at) {
  const BodyMotion *a = &w->motions[pair->first], *b = &w->motions[pair->second];
  const BodyKind *kind = kind_of(w, pair->first);
  double pull =
      dot(a->spin, a->spin) * kind->swing + at_least(dot(kind->load.acceleration, at->normal), 0);
  if (member_shape(w, pair->second)->kind != SHAPE_PLANE) {
    const Vec3 passing = tangential(a->velocity - b->velocity, at->normal);
    pull += dot(passing, passing) / kind->shape.size;
  }
  pull += is_body(w, pair->second) ? dot(b->spin, b->spin) * kind_of(w, pair->second)->swing
                                   : obstacle_of(w, pair->second)->bounds.acceleration;
  return pull;
}

// A glancing point leaves again by the curve of its path alone, and error control sees no force in
// a step that spans all that. So until it is half as deep as it could go, a step ends by then.
//
// The force is not smooth where a point parts. Error control can overlook that early in a step, but
// not at its end. So a step ends just after the parting, at the latest.
INLINE double contact_step(const RigidWorld *w, double gap, double separation, double pull) {
  const double depth = at_least(-gap, w->tolerance.pair.graze);
  if (separation < 0)
    return separation * separation > 2 * pull * depth ? -separation / pull : INFINITY;
  return separation > w->tolerance.dead ? PAST_PARTING * depth / separation : INFINITY;
}

// The step in which the pair cannot move farther than its shapes allow.
INLINE double travelling_step(const RigidWorld *w, const RigidPair *pair) {
  const double way = pair_longest_way(PLACED(w, pair));
  if (isinf(way))
    return INFINITY;
  double speed = norm(w->motions[pair->first].velocity - w->motions[pair->second].velocity),
         pull = 0;
  for (int side = 0; side < 2; side++) {
    const int i = side ? pair->second : pair->first;
    if (!is_body(w, i)) {
      pull += pair->count ? 0 : obstacle_of(w, i)->bounds.acceleration;
      continue;
    }
    speed += norm(w->motions[i].spin) * kind_of(w, i)->swing;
    pull += w->bodies[i].ncontacts ? 0 : kind_of(w, i)->most_pull;
  }
  return time_to_meet(way, -speed, pull);
}

INLINE unsigned warn_of_contacts(const RigidWorld *w) {
  unsigned warnings = 0;
  FOR_EACH_PAIR (pair, w->active) {
    const CollisionShape *other = member_shape(w, pair->second);
    const double own = kind_of(w, pair->first)->shape.size;
    const double size = is_body(w, pair->second) ? at_most(other->size, own) : own;
    for (size_t i = pair->from; i < pair->from + pair->count; i++)
      warnings |= -w->points.items[i].gap > DEEP_OVERLAP * size ? WARN_DEEP_OVERLAP : 0;
    if (other->kind == SHAPE_SHEET && w->law.params->law != LAW_IMPULSE &&
        pair_is_seated(PLACED(w, pair)))
      warnings |= WARN_RING_CONTACT;
  }
  return warnings | (w->starts_inside ? WARN_STARTS_INSIDE : 0);
}

// Time steps choose their own length, and have left their contacts where they found them.
KERNEL static void monitor_march(RigidWorld *w, unsigned *warnings) {
  const unsigned found = warn_of_contacts(w);
  *warnings |= found;
  for (size_t i = 0; found & WARN_DEEP_OVERLAP && !w->layout->impasse && i < w->contacts.count; i++)
    w->layout->impasse = forces_check_depth(w, i);
}

KERNEL double rigid_monitor(void *self, double t, const double *y, unsigned *warnings) {
  RigidWorld *w = self;
  if (w->march) {
    monitor_march(w, warnings);
    return INFINITY;
  }
  if (w->is_in_lanes) { // Its height is its gap.
    *warnings |= -y[Y_POSITION + 2] > DEEP_OVERLAP * w->size ? WARN_DEEP_OVERLAP : 0;
    return contact_step(w, y[Y_POSITION + 2], y[Y_VELOCITY + 2],
                        at_least(w->kinds->load.acceleration[2], 0));
  }
  if (w->layout->is_on_trial)
    stepping_judge(w, t);
  const bool has_impulses = w->layout->form == FORM_STEPPED;
  double longest = w->layout->is_in_flight ? w->flight_step : INFINITY;
  world_place(w, t, y);
  contacts_follow(w);
  if (w->contacts.count || w->starts_inside)
    *warnings |= warn_of_contacts(w);
  if (has_impulses || !w->is_level)
    contacts_follow_velocities(w, t);
  *warnings |= w->has_jammed ? WARN_JAMMED : 0;
  for (size_t i = 0; !has_impulses && i < w->contacts.count; i++) {
    const RigidPair *pair = w->contacts.items[i].pair;
    const PairPoint *at = &w->points.items[i];
    const double separation = separation_at(w, pair, at);
    const double pull = separation < 0 ? turning_away(w, pair, at) : 0;
    longest = at_most(contact_step(w, at->gap, separation, pull), longest);
  }
  if (!w->is_level) {
    FOR_EACH_PAIR (pair, w->pairs)
      longest = at_most(travelling_step(w, pair), longest);
    *warnings |= placement_has_missed(w) ? WARN_MISSES_OBSTACLE : 0;
  }
  return w->law.routine && w->contacts.count
             ? fmin(longest, ROUTINE_STEP * (t + w->size / w->speed))
             : longest;
}
