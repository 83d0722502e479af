// Allocates the nodes, applies their constraints, splits them, and shares them among threads.
#include "physics/deformable/nodes.h"

#include "base/lanes.h"

#include <omp.h>

// The spacing keeps the sinks in separate cache lines. A thread pays only with so many nodes.
enum { SINK_SPACING = 8, LEAST_SHARE_NODES = 500 };

void nodes_allocate(Nodes *n) {
  const size_t threads = omp_in_parallel() ? 1 : (size_t)omp_get_max_threads();
  const size_t work = n->work * n->count;
  const size_t useful = work < LARGE_SCENE_NODES ? 1 : work / LEAST_SHARE_NODES;
  n->nshares = threads < useful ? threads : useful;
  n->shares = ARENA_NEW(n->arena, Share, n->nshares);
  const size_t slots = n->nslots =
      n->capacity + n->nobstacle_nodes + SINK_SPACING * (n->nshares + 1);
  n->now = ARENA_NEW(n->arena, Particle, slots);
  n->start = ARENA_NEW(n->arena, Vec3, slots);
  n->load = ARENA_NEW(n->arena, Vec3, slots);
  n->mass = ARENA_NEW(n->arena, double, slots);
  n->drag = ARENA_NEW(n->arena, double, slots);
  n->inverse_mass = ARENA_NEW(n->arena, double, slots);
  n->freedom = ARENA_NEW(n->arena, Vec3, slots);
  n->mobility = ARENA_NEW(n->arena, Vec3, slots);
  n->impedance = ARENA_NEW(n->arena, double, slots);
  n->portion = ARENA_NEW(n->arena, double, slots);
  n->body = ARENA_NEW(n->arena, int, slots);
  n->leader = ARENA_NEW(n->arena, int, slots);
  n->origin = ARENA_NEW(n->arena, int, slots);
  n->is_on_crack = ARENA_NEW(n->arena, bool, slots);
  n->is_driven = ARENA_NEW(n->arena, bool, slots);
  for (size_t i = 0; i < slots; i++) {
    n->leader[i] = n->origin[i] = (int)i;
    n->body[i] = OBSTACLE_BODY;
    n->portion[i] = 1;
    n->freedom[i] = vec3(1, 1, 1);
  }
}

void nodes_guide(Nodes *n, int node, const Course *course, const bool axes[3]) {
  const Vec3 held = vec3(axes[0], axes[1], axes[2]);
  *LIST_PUSH(n->arena, n->driven) = (Hold){node, course, n->start[node], held};
  n->freedom[node] *= 1 - held;
  n->is_driven[node] = lanes_sum(n->freedom[node]) == 0;
}

void nodes_drive(Nodes *n, int node, const Course *course) {
  nodes_guide(n, node, course, (bool[]){true, true, true});
}

void nodes_attach(Nodes *n, int node, int leader) {
  *LIST_PUSH(n->arena, n->followers) =
      (Hold){node, NULL, .offset = n->start[node] - n->start[leader]};
  n->leader[node] = leader;
}

void nodes_arrange(Nodes *n) {
  memset(n->inverse_mass, 0, n->count * sizeof *n->inverse_mass);
  for (size_t i = 0; i < n->count; i++)
    n->inverse_mass[n->leader[i]] += n->mass[i];
  n->blocks.count = 0;
  NodeBlock *block = NULL;
  for (size_t i = 0; i < n->count; i++) {
    n->inverse_mass[i] = n->is_driven[i] || n->leader[i] != (int)i ? 0 : 1 / n->inverse_mass[i];
    n->mobility[i] = n->inverse_mass[i] * n->freedom[i];
    if (!block || block->body != n->body[i] || i - block->first == BLOCK_NODES) {
      block = LIST_PUSH(n->arena, n->blocks);
      *block = (NodeBlock){i, i, n->body[i]};
    }
    block->end++;
  }
  for (size_t s = 0; s < n->nshares; s++) {
    const size_t first = s * n->blocks.count / n->nshares;
    const size_t end = (s + 1) * n->blocks.count / n->nshares;
    n->shares[s] = (Share){s,
                           first,
                           end,
                           n->blocks.items[first].first,
                           n->blocks.items[end - 1].end,
                           n->nslots - SINK_SPACING * (s + 1)};
  }
}

typedef struct {
  Particle *to;
  const Particle *from;
} Copy;

static void copy_share(void *context, const Share *share) {
  const Copy *copy = context;
  memcpy(copy->to + share->first, copy->from + share->first,
         (share->end - share->first) * sizeof(Particle));
}

void nodes_copy(const Nodes *n, const Particle *from, Particle *to) {
  nodes_each(n, copy_share, &(Copy){to, from});
}

KERNEL void nodes_place(Nodes *n, double t, const Particle *state) {
  if (state != n->now)
    nodes_copy(n, state, n->now);
  Particle moved = {0};
  for (size_t h = 0; h < n->driven.count; h++) {
    const Hold *hold = &n->driven.items[h];
    if (!h || hold->course != hold[-1].course)
      course_at(hold->course, t, &moved);
    Particle *now = &n->now[hold->node];
    *now = (Particle){lanes_select(hold->axes > 0, hold->offset + moved.x, now->x),
                      lanes_select(hold->axes > 0, moved.v, now->v)};
  }
  for (size_t h = 0; h < n->followers.count; h++) {
    const Hold *hold = &n->followers.items[h];
    n->now[hold->node] = n->now[n->leader[hold->node]];
    n->now[hold->node].x += hold->offset;
  }
}

void nodes_fold(const Nodes *n, Vec3 *forces) {
  for (size_t h = 0; h < n->followers.count; h++) {
    const int node = n->followers.items[h].node;
    forces[n->leader[node]] += forces[node];
    forces[node] = lanes_all(0);
  }
}

int nodes_split(Nodes *n, int node, double share, Particle *state) {
  const int twin = (int)n->count++;
  state[twin] = n->now[twin] = n->now[node];
  n->start[twin] = n->start[node];
  n->load[node] -= n->load[twin] = share * n->load[node];
  for (size_t k = 0; k < n->driven_loads.count; k++) {
    double *shares = n->driven_loads.items[k].shares;
    if (shares)
      shares[node] -= shares[twin] = share * shares[node];
  }
  n->mass[node] -= n->mass[twin] = share * n->mass[node];
  n->drag[node] -= n->drag[twin] = share * n->drag[node];
  n->body[twin] = n->body[node];
  n->origin[twin] = n->origin[node];
  n->is_on_crack[twin] = n->is_on_crack[node] = true;
  n->portion[node] -= n->portion[twin] = share * n->portion[node];
  n->impedance[twin] = n->is_continuum ? n->impedance[node] : share * n->impedance[node];
  n->impedance[node] -= n->is_continuum ? 0 : n->impedance[twin];
  n->freedom[twin] = n->freedom[node];
  n->is_driven[twin] = n->is_driven[node];
  for (size_t h = 0, count = n->driven.count; lanes_sum(n->freedom[node]) < 3 && h < count; h++) {
    const Hold hold = n->driven.items[h];
    if (hold.node == node)
      *LIST_PUSH(n->arena, n->driven) = (Hold){twin, hold.course, hold.offset, hold.axes};
  }
  return twin;
}

void nodes_each(const Nodes *n, void (*work)(void *context, const Share *share), void *context) {
  if (n->nshares == 1) {
    work(context, n->shares);
    return;
  }
#pragma omp parallel for schedule(static, 1)
  for (size_t s = 0; s < n->nshares; s++)
    work(context, &n->shares[s]);
}
