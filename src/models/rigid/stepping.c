#include "models/rigid/stepping.h"

#include "models/rigid/contacts.h"

enum { MOST_BODIES_ON_TRIAL = 64 }; // Events watch all pairs, and there would be too many.
// After so many meetings for each body the paths are chaotic, and exact events are of no use.
enum { MOST_MEETINGS = 4 };
// Work is counted in looks at one pair. A trial may do this much in the whole run, which takes some
// seconds, and may be ahead of an even pace by a share of it.
#define MOST_WORK 3e7
#define HEAD_START 0.1
#define CONTACT_WORK 30.0
#define INTRICATE_WORK 100.0 // For a near pair whose points must be searched for.
// Bodies that touch each other are solved for together. This is a step's work for them, over the
// square of the number of their contacts.
#define COUPLED_WORK 30.0

bool may_wedge(const RigidWorld *w) {
  bool has_corners = false, has_friction = false;
  for (const BodyKind *kind = w->kinds; kind < w->kinds + w->nkinds; kind++) {
    has_corners |= kind->shape.kind != SHAPE_SPHERE;
    has_friction |=
        fmax(kind->params.contact.static_friction, kind->params.contact.dynamic_friction) > 0;
  }
  for (const RigidObstacle *o = w->obstacles; o < w->obstacles + w->nobstacles; o++)
    has_friction |= fmax(o->keys.static_friction, o->keys.dynamic_friction) > 0;
  return has_impulses(w) && has_corners && has_friction && count_members(w) > 2;
}

// Where several bodies may wedge, events often stall, so they are tried only if outputs need them.
void stepping_choose(RigidWorld *w) {
  Layout *layout = w->layout;
  const int stepping = w->kinds->params.stepping;
  const size_t few = may_wedge(w)      ? 1
                     : has_impulses(w) ? MOST_UNDER_IMPULSES
                                       : MOST_BODIES_FOR_EVENTS;
  const bool is_open = stepping == STEPPING_AUTO && w->nbodies > few;
  const bool tries = is_open && w->nbodies <= MOST_BODIES_ON_TRIAL &&
                     (layout->has_impact_outputs || !may_wedge(w)) && layout->verdict != TRIAL_LOST;
  layout->is_on_trial = tries && layout->verdict == TRIAL_OPEN;
  w->tolerance.pair.is_stepped = stepping == STEPPING_TIME || (is_open && !tries);
}

void stepping_judge(RigidWorld *w, double t) {
  Layout *layout = w->layout;
  double coupled = 0;
  FOR_EACH_PAIR (pair, w->pairs) {
    const bool has_bodies = is_body(w, pair->second);
    const bool is_intricate =
        !pair->is_simple && member_shape(w, pair->second)->kind != SHAPE_PLANE;
    coupled += has_bodies ? (double)pair->count : 0;
    w->work += is_intricate && pair_is_near(w, pair, w->size) ? INTRICATE_WORK : 1;
  }
  w->work += CONTACT_WORK * (double)w->contacts.count + COUPLED_WORK * coupled * coupled;
  const bool is_chaotic = w->meetings > MOST_MEETINGS * w->nbodies && !layout->has_impact_outputs;
  if (is_chaotic || w->work > MOST_WORK * (HEAD_START + t / layout->last_time))
    layout->impasse = "events cost too much";
}

Objection stepping_refusal(const RigidWorld *w) {
  if (!w->march || !w->layout->has_impact_outputs)
    return NULL;
  return w->kinds->params.stepping == STEPPING_TIME
             ? "time steps do not locate impacts; leave out the impact_ outputs, or take "
               "'stepping: events'"
             : "the impact_ outputs need events, which are slow for this scene; leave those "
               "outputs "
               "out, or ask for 'stepping: events' (up to 300 bodies)";
}
