// Puts a case together, and estimates the scales from which its tolerances follow.
#include "models/springs/system.h"

#include "models/springs/body.h"

enum { SPARE_NODES = 5 };  // A body that splits has room for so many new nodes per node.
enum { MANY_NODES = 500 }; // A scene with fewer nodes gets tighter tolerances.

static void make_room(SpringSystem *s, const SpringsParams *p, Arena *arena) {
  Nodes *n = &s->stage.motion.nodes;
  stage_open(&s->stage, &p->common, sizeof *p, arena);
  SpringMaterial *materials = ARENA_NEW(arena, SpringMaterial, n->nbodies);
  s->network = (Network){.nodes = n, .materials = materials};
  for (size_t b = 0; b < n->nbodies; b++) {
    const SpringsParams *body = body_of(s, b);
    const size_t count = (size_t)body_count_nodes(body);
    const bool splits = body_can_break(body) && body->fracture == FRACTURE_SPLIT;
    stage_reserve(&s->stage, b, count, splits ? SPARE_NODES * count : 0, body_size(body));
    materials[b] =
        (SpringMaterial){{1, .yield_stress = given_or(body->yield_strain, INFINITY),
                          .hardening = body->hardening_ratio, .creep_viscosity = body->creep_time},
                         body->damping_time};
    s->network.yields |= !isnan(body->yield_strain);
    s->can_break |= body_can_break(body);
    s->has_solids |= body->shape == SPRINGS_BOX ||
                     (body->shape == SPRINGS_MESH && ((const Mesh *)body->mesh)->ntetrahedra);
  }
  s->stage.motion.collider.watches_inside = s->can_break && n->nobstacle_nodes;
  stage_allocate(&s->stage);
  s->sides = ARENA_NEW(arena, unsigned char, n->capacity);
}

static int assemble(SpringSystem *s, const SpringsParams *p, Arena *arena, Arena *scratch,
                    const char **culprit, Error *err) {
  const Scene *scene = &p->common.scene;
  make_room(s, p, arena);
  Mesh *placed = ARENA_NEW(scratch, Mesh, scene->bodies.count);
  for (int b = 0, first = 0; b < (int)scene->bodies.count; first += (int)placed[b++].nvertices) {
    *culprit = scene->bodies.items[b].key;
    if (body_add(&s->stage, b, first, &s->network, scratch, &placed[b], err))
      return error_prefix(err, "body '%s'", scene->bodies.items[b].name);
  }
  return stage_close(&s->stage, placed, culprit, err);
}

int springs_inspect(const void *params, const char **culprit, Error *err) {
  SCOPED Arena scratch = {0};
  return assemble(ARENA_NEW(&scratch, SpringSystem, 1), params, &scratch, &scratch, culprit, err);
}

// The mean stretch at which springs yield or break.
static double critical_stretch(const SpringSystem *s) {
  double sum = 0, count = 0;
  for (size_t i = 0; i < s->network.springs.count; i++) {
    const Spring *spring = &s->network.springs.items[i];
    const SpringsParams *body = body_of(s, (size_t)spring->body);
    const double limit = fmin(body->yield_strain > 0 ? body->yield_strain : NAN,
                              fmin(body->breaking_strain, body->crushing_strain));
    sum += given_or(limit * spring->rest, 0);
    count += !isnan(limit);
  }
  return count > 0 ? sum / count : INFINITY;
}

static double crack_stretch(const SpringSystem *s) {
  double least = NAN;
  for (size_t i = 0; i < s->network.springs.count; i++) {
    const Spring *spring = &s->network.springs.items[i];
    const SpringsParams *body = body_of(s, (size_t)spring->body);
    if (body->fracture == FRACTURE_SPLIT && spring->is_edge)
      least = fmin(least, body->breaking_strain * spring->rest);
  }
  return given_or(least, 0);
}

// A body's springs are taken to lie evenly in all its dimensions. Along any one of them, a node
// then has the impedance sqrt(k m) of a chain. Returns the speed of waves in the slowest body.
static double find_impedances(const SpringSystem *s) {
  const Network *net = &s->network;
  const Nodes *n = net->nodes;
  SCOPED Arena scratch = {0};
  struct {
    double dimensions, mass, modulus; // The last is times the volume.
  } *bodies = arena_alloc(&scratch, n->nbodies, sizeof *bodies);
  for (size_t c = 0; c < s->stage.cells.all.count; c++) {
    const Cell *cell = &s->stage.cells.all.items[c];
    bodies[n->body[cell->corners[0]]].dimensions = cell->size - 1;
  }
  for (const Spring *k = net->springs.items; k < net->springs.items + net->springs.count; k++) {
    const double stiffness = k->stiffness / bodies[k->body].dimensions;
    bodies[k->body].modulus += stiffness * k->rest * k->rest;
    n->impedance[k->a] += stiffness;
    n->impedance[k->b] += stiffness;
  }
  for (size_t i = 0; i < n->count; i++) {
    n->impedance[i] = sqrt(n->impedance[i] * n->mass[i]);
    bodies[n->body[i]].mass += n->mass[i];
  }
  double slowest = INFINITY;
  for (size_t b = 0; b < n->nbodies; b++)
    slowest = fmin(slowest, sqrt(bodies[b].modulus / bodies[b].mass));
  return slowest;
}

// The usual tolerances suit large meshes, of which means are asked. A few masses would be damped by
// them within a few swings, and are cheap to follow closely.
static double strictness(const SpringSystem *s) {
  return fmin(fmax(MANY_NODES / (double)s->network.nodes->count, 1), 100);
}

void *springs_create(void *params, double rtol, Arena *arena, Layout *layout) {
  SpringSystem *s = ARENA_NEW(arena, SpringSystem, 1);
  SCOPED Arena scratch = {0};
  assemble(s, params, arena, &scratch, &(const char *){NULL}, &(Error){""}); // It was inspected.
  network_sort(&s->network);
  network_arrange(&s->network);
  s->stage.motion.interior = network_interior(&s->network);
  const TypicalScales typical = {stage_typical_speed(&s->stage), critical_stretch(s),
                                 .wave_speed = find_impedances(s), .strictness = strictness(s)};
  stage_complete(&s->stage, typical, rtol, layout, params, sizeof(SpringsParams));
  s->stage.motion.collider.crack_stretch = crack_stretch(s);
  layout->nguards = s->can_break;
  return s;
}
