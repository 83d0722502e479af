// Time is the load parameter. The state is trivial, and each look at the signals solves at its
// load.
#include "models/elastostatic/doubts.h"
#include "models/elastostatic/outputs.h"

extern const char elastostatic_example_yaml[]; // the build embeds example.yaml

enum { CONTACT_STEPS = 16, MOST_STEPS = 10000 };

static int inspect(const void *params, const char **culprit, Error *err) {
  Arena scratch = {0};
  Setup setup;
  int status = setup_create(&setup, params, &scratch, culprit, err);
  if (!status) {
    *culprit = "discretization";
    status = operator_check_memory(&setup, err);
  }
  arena_free(&scratch);
  return status;
}

static bool is_large(const void *params) {
  return body_params(params)->discretization != FEM;
}

static double passing_time(const Setup *s) {
  double speed = 0, area = INFINITY;
  for (size_t obstacle = 0; obstacle < s->scene->obstacles.count; obstacle++) {
    const ObstacleKeys *keys = s->scene->obstacles.items[obstacle].values;
    if (keys->shape == OBSTACLE_SPHERE)
      speed = fmax(speed, norm(vec3_load(keys->velocity)));
  }
  for (size_t t = 0; speed > 0 && t < s->body->mesh.ntriangles; t++)
    area = s->body->areas[t] < area ? s->body->areas[t] : area;
  return speed > 0 ? sqrt(2 * area) / speed : INFINITY;
}

static void *create(void *params, double rtol, Arena *arena, Layout *layout) {
  (void)rtol;
  static const double scale[] = {1};
  *layout = (Layout){.nstate = 1, .scale = scale, .is_stepped = true};
  Statics *c = ARENA_NEW(arena, Statics, 1);
  ElasticParams *p = params;
  statics_create(c, p, arena);
  const Setup *s = &c->structure.setup;
  if (isnan(p->initial_gap) && s->body)
    p->initial_gap = s->body->bottom + s->shift[2];
  c->passing_time = s->body ? passing_time(s) : INFINITY;
  return c;
}

static void start(void *self, double *y) {
  (void)self;
  y[0] = 0;
}

static Jump jump(void *self, double t, double elapsed, double *y) {
  (void)t, (void)elapsed, (void)y;
  return (Jump){.objection = ((Statics *)self)->objection};
}

// Steps cost nothing, but means and extremes are sought step by step. Without contact one step
// serves, since outputs are linear or quadratic in the load. A sphere must not pass by unseen.
static double longest_step(const Statics *c) {
  return c->structure.setup.scene->obstacles.count && c->last_time > 0
             ? fmin(c->last_time / CONTACT_STEPS, fmax(c->passing_time, c->last_time / MOST_STEPS))
             : INFINITY;
}

// The first step that the engine tries reaches the last time.
static Objection step(void *self, double t, double h, double *y, Stride *stride) {
  (void)t, (void)y, (void)stride;
  Statics *c = self;
  c->last_time = fmax(c->last_time, h);
  return h > longest_step(c) ? "the step is too long" : NULL;
}

// A case is not judged at every step, since every patch of contact starts small.
static double monitor(void *self, double t, const double *y, unsigned *warnings) {
  (void)y;
  Statics *c = self;
  if (t > 0 && t == c->last_time)
    *warnings |= elastic_doubts(c, t);
  return longest_step(c);
}

static size_t count_nodes(void *self) {
  const Body *body = ((Statics *)self)->structure.setup.body;
  return body ? body->nnodes : 0;
}

static Frame frame(void *self, Arena *arena) {
  (void)arena;
  const Body *body = ((Statics *)self)->structure.setup.body;
  return body ? (Frame){body->nnodes, body->mesh.ntriangles, (const int(*)[3])body->mesh.triangles}
              : (Frame){0};
}

static void place_nodes(void *self, double t, const double *y, double *positions) {
  (void)y;
  const Setup *s = &((Statics *)self)->structure.setup;
  double factor;
  const double *u = statics_solve(self, t, &factor)->response;
  for (size_t v = 0; v < s->body->nnodes; v++)
    vec3_store(body_vertex(s->body, v) + s->shift + factor * vec3_load(u + 3 * v),
               positions + 3 * v);
}

const Model elastostatic_model = {
    .name = "elastostatic",
    .doc =
        "An elastic solid in equilibrium under loads and contact, by finite or boundary elements",
    .example = elastostatic_example_yaml,
    .revision = 1,
    .default_rtol = 1e-9,
    .params = elastic_params,
    .params_size = sizeof(ElasticParams),
    .scene = &elastic_scene,
    .signals = elastic_signals,
    .nsignals = sizeof(ElasticSignals) / sizeof(double),
    .default_outputs =
        (const char *const[]){"displacement", "reaction_force", "force", "elastic_energy",
                              "peak_displacement", "mesh_error", NULL},
    .warnings = elastic_warnings,
    .check = elastic_check,
    .inspect = inspect,
    .is_large = is_large,
    .create = create,
    .start = start,
    .step = step,
    .jump = jump,
    .monitor = monitor,
    .observe = elastic_observe,
    .frame = frame,
    .place_nodes = place_nodes,
    .count_nodes = count_nodes,
    .node_fields = elastic_node_fields,
    .observe_nodes = elastic_observe_nodes,
};
