// Keeps an account of the contact force on each node and obstacle, and spreads its sudden part over
// time.
#include "physics/deformable/blows.h"

// At least this share of a node's area counts, since even a wedge has some impedance.
#define LEAST_FACING 0.1

INLINE ForceAccount *account_of(Blows *b, int owner) {
  if (!b->place[owner]) {
    *LIST_PUSH(b->collider->nodes->arena, b->accounts) = (ForceAccount){.owner = owner};
    b->place[owner] = (int)b->accounts.count;
  }
  return &b->accounts.items[b->place[owner] - 1];
}

// Adds the touch's force, times `share`, to the vector at that offset in each of its accounts.
INLINE void post(Blows *b, const Touch *touch, size_t offset, double share) {
  const Nodes *n = b->collider->nodes;
  Vec3 on_bodies = {0};
  for (int k = 0; k < touch->count; k++) {
    if (n->body[touch->nodes[k]] == OBSTACLE_BODY || touch->weights[k] == 0)
      continue;
    const Vec3 force = share * touch->weights[k] * touch->force;
    ForceAccount *account = account_of(b, touch->nodes[k]);
    *(Vec3 *)((char *)account + offset) += force;
    account->is_outer |= touch->obstacle || n->body[touch->nodes[0]] != n->body[touch->nodes[3]];
    on_bodies += force;
  }
  if (touch->obstacle)
    *(Vec3 *)((char *)account_of(b, (int)n->capacity + touch->obstacle - 1) + offset) += on_bodies;
}

static void allocate(Blows *b) {
  const Nodes *n = b->collider->nodes;
  if (b->place)
    return;
  b->place = ARENA_NEW(n->arena, int, n->capacity + b->collider->nobstacles);
  b->sums = ARENA_NEW(n->arena, Vec3, n->nslots);
}

INLINE void sum_on_nodes(Blows *b, bool clears) {
  const Touch *touch;
  FOR_TOUCHES(touch, b->collider)
  for (int k = 0; touch->load > 0 && k < touch->count; k++) {
    Vec3 *sum = &b->sums[touch->nodes[k]];
    *sum += touch->weights[k] * touch->force;
    if (clears)
      *sum = lanes_all(0);
  }
}

// The share of a touch's force that accelerates its own nodes. Their inertia is `totals`, or else
// their change of momentum over `kick`.
INLINE double blow_share(const Blows *b, const Touch *touch, const Vec3 *totals, double kick) {
  const Nodes *n = b->collider->nodes;
  double sum = 0, weight = 0;
  for (int k = 0; k < touch->count; k++) {
    const int i = touch->nodes[k];
    if (n->inverse_mass[i] == 0 || touch->weights[k] == 0)
      continue;
    Vec3 inertia = 1 / (kick * n->inverse_mass[i]) * (n->now[i].v - b->collider->accepted[i].v);
    if (totals)
      inertia = totals[i];
    const Vec3 contact = n->freedom[i] * b->sums[i];
    sum += fabs(touch->weights[k]) * unit_ratio(dot(inertia, contact), dot(contact, contact));
    weight += fabs(touch->weights[k]);
  }
  return sum > 0 ? sum / weight : 0;
}

INLINE double impedance_along(const Collider *c, int node, Vec3 direction) {
  if (!c->nodes->is_continuum)
    return c->nodes->impedance[node];
  const Lanes area = surface_area_at(&c->surface, c->nodes, node);
  return c->nodes->impedance[node] * fmax(fabs(dot(area, direction)), LEAST_FACING * area[3]);
}

// The part of the latest step's force that is put out later.
INLINE Vec3 deferred(const Blows *b, const ForceAccount *a) {
  return a->blow + (double)b->bounces * a->borne;
}

// All accounts release at one rate, so that action and reaction stay equal. It is the mean of the
// nodes' own rates, weighted by what they owe. Contacts within a body cancel in its force, and may
// be very many, so they count only until there is a rate.
INLINE void update_rate(Blows *b) {
  const Nodes *n = b->collider->nodes;
  double force = b->rate * b->backlog;
  for (const ForceAccount *a = b->accounts.items; a < b->accounts.items + b->accounts.count; a++) {
    const double size = norm(deferred(b, a));
    if (size == 0 || (size_t)a->owner >= n->capacity || n->inverse_mass[a->owner] == 0 ||
        (b->rate > 0 && !a->is_outer))
      continue;
    const double impedance = impedance_along(b->collider, a->owner, deferred(b, a) / size);
    force += b->step * size * impedance * n->inverse_mass[a->owner] / b->spread;
    b->backlog += b->step * size;
  }
  b->rate = force > 0 ? force / b->backlog : b->rate;
}

// What is owed after some time within the latest step is `kept` of that at its start, plus `fed`
// times the blow.
typedef struct {
  double kept, fed;
} Release;

// The impulses of an explicit step act at its start.
static Release release_after(const Blows *b, double elapsed) {
  const double kept = exp(-b->rate * elapsed);
  if (b->collider->looks_ahead && !b->bounces)
    return (Release){kept, kept * b->step};
  return (Release){kept, b->rate > 0 ? -expm1(-b->rate * elapsed) / b->rate : elapsed};
}

// Carries the accounts to the end of the latest step, and closes those that are paid.
INLINE void carry_over(Blows *b, double elapsed) {
  const Release after = release_after(b, elapsed);
  size_t count = 0;
  b->backlog *= after.kept;
  for (size_t i = 0; i < b->accounts.count; i++) {
    const ForceAccount *a = &b->accounts.items[i];
    const Vec3 owed = after.kept * a->owed + after.fed * deferred(b, a), borne = a->borne;
    const int owner = a->owner;
    b->place[owner] = 0;
    if (dot(borne, borne) == 0 && dot(owed, owed) <= b->paid * b->paid)
      continue;
    b->accounts.items[count++] = (ForceAccount){owner, .earlier_borne = borne, .owed = owed};
    b->place[owner] = (int)count;
  }
  b->accounts.count = count;
  b->backlog = count ? b->backlog : 0;
}

KERNEL void blows_enter(Blows *b, double step, double kick) {
  allocate(b);
  carry_over(b, b->collider->accepted_time - b->from);
  b->from = b->collider->accepted_time;
  b->earlier = b->step;
  b->step = step;
  if (b->spread > 0)
    sum_on_nodes(b, false);
  Touch *touch;
  FOR_TOUCHES(touch, b->collider) {
    if (!(touch->load > 0))
      continue;
    const double share = b->spread > 0 ? blow_share(b, touch, NULL, kick) : 0;
    if (share > 0)
      post(b, touch, offsetof(ForceAccount, blow), share * kick / step);
    touch->force *= 1 - share;
    post(b, touch, offsetof(ForceAccount, borne), 1);
  }
  if (b->spread > 0) {
    sum_on_nodes(b, true);
    update_rate(b);
  }
}

KERNEL static void release(Blows *b, double t, double weight) {
  const Release now = release_after(b, t - b->from);
  for (ForceAccount *a = b->accounts.items; a < b->accounts.items + b->accounts.count; a++)
    a->force = weight * b->rate * (now.kept * a->owed + now.fed * deferred(b, a));
}

// The velocities that are put out lead those of leapfrog by half a step of what is borne. The last
// term is the change of that lead.
KERNEL void blows_read(Blows *b, double t, bool is_immediate) {
  release(b, t, !is_immediate);
  for (ForceAccount *a = b->accounts.items; a < b->accounts.items + b->accounts.count; a++) {
    if (is_immediate || !b->bounces)
      a->force += a->borne;
    if (is_immediate)
      a->force += a->blow + b->earlier / (2 * b->step) * (a->borne - a->earlier_borne);
  }
}

KERNEL void blows_read_pressed(Blows *b, double t, const Vec3 *totals) {
  allocate(b);
  release(b, t, totals != NULL);
  if (totals && b->bounces)
    return;
  if (totals)
    sum_on_nodes(b, false);
  const Touch *touch;
  FOR_TOUCHES(touch, b->collider)
  if (touch->load > 0)
    post(b, touch, offsetof(ForceAccount, force), totals ? 1 - blow_share(b, touch, totals, 1) : 1);
  if (totals)
    sum_on_nodes(b, true);
}
