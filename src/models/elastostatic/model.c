// The callbacks by which the engine runs the elastostatic model.
//
// Time is the load factor, unless a drive gives a load. There is no state: each look at the signals
// solves at its load.
#include "models/elastostatic/fields.h"
#include "models/elastostatic/outputs.h"
#include "models/elastostatic/warnings.h"
#include "physics/scene/meshing.h"

#include <float.h>

extern const char elastostatic_example_yaml[]; // the build embeds example.yaml

enum { CONTACT_STEPS = 16, MOST_STEPS = 10000 };

static int inspect(const void *params, const char **culprit, Error *err) {
  SCOPED Arena scratch = {0};
  ElasticSetup setup;
  if (setup_create(&setup, params, &scratch, culprit, err))
    return -1;
  *culprit = "discretization";
  return operator_check_memory(&setup, err);
}

static bool is_large(UNUSED const void *params) {
  return true;
}

static double passing_time(const ElasticSetup *s) {
  double speed = 0, area = INFINITY;
  for (size_t obstacle = 0; obstacle < s->scene->obstacles.count; obstacle++) {
    const ObstacleKeys *keys = s->scene->obstacles.items[obstacle].values;
    if (keys->shape == OBSTACLE_SPHERE)
      speed = fmax(speed, norm(vec3_load(keys->velocity)) + drive_bounds(keys->center_drive).rate);
  }
  for (size_t t = 0; speed > 0 && t < s->body->mesh.ntriangles; t++)
    area = fmin(area, s->body->faces[t].area / FACETS_PER_FACE);
  return speed > 0 ? sqrt(2 * area) / speed : INFINITY;
}

// The finer bodies of the check may drive this one from the cache before its frames are stored.
static void begin_survey(Statics *c, Arena *arena) {
  const ElasticSetup *s = &c->structure.setup;
  c->frame.triangles = (const int(*)[3])mesh_scaled(&s->body->surface, 1, arena).triangles;
  SCOPED Arena scratch = {0};
  const Mesh placed = mesh_scaled(&s->body->mesh, 1, &scratch);
  for (size_t v = 0; v < placed.nvertices; v++)
    vec3_store(body_vertex(s->body, v) + s->shift, placed.vertices[v]);
  double *moduli = ARENA_NEW(&scratch, double, placed.ntetrahedra);
  for (size_t cell = 0; cell < placed.ntetrahedra; cell++)
    moduli[cell] = s->materials[cell_material(s, cell)].shear;
  c->survey = meshing_survey(s->scene, 0, &placed, moduli, arena);
}

static void survey_at(Statics *c, double t) {
  Equilibrium *e = statics_solve(c, t, &(double){0});
  if (!e->objection)
    survey_look(c->survey, field_displacement(c, e), 3, true);
}

static void *create(void *params, UNUSED double rtol, Arena *arena, Layout *layout) {
  *layout = (Layout){.form = FORM_STATIC};
  Statics *c = ARENA_NEW(arena, Statics, 1);
  ElasticParams *p = params;
  statics_create(c, p, arena);
  const ElasticSetup *s = &c->structure.setup;
  c->passing_time = INFINITY;
  if (!s->body)
    return c;
  p->initial_gap = given_or(p->initial_gap, s->body->bottom + s->shift[2]);
  c->passing_time = passing_time(s);
  c->frame = (Frame){s->body->nnodes, s->body->surface.ntriangles,
                     (const int(*)[3])s->body->surface.triangles};
  if (meshing_is_surveyed(s->scene) && s->body->ncells && !c->objection)
    begin_survey(c, arena);
  return c;
}

// Boundary elements that the study has not chosen must not give a wrong answer.
static Jump jump(void *self, double t, UNUSED double elapsed, UNUSED double *y) {
  Statics *c = self;
  const ElasticSetup *s = &c->structure.setup;
  if (t > 0) // A drive may have jumped.
    c->last.t = c->other.t = NAN;
  if (c->objection || t > 0 || s->params->discretization != BEM ||
      s->params->volume.shape == VOLUME_MESH || s->params->volume.resolution)
    return (Jump){.objection = c->objection};
  Equilibrium *e = statics_solve(c, s->scene->meshing->last_time, &(double){0});
  if (e->objection || !elastic_boundary_warnings(c, e))
    return (Jump){0};
  return (Jump){"boundary elements suit neither a thin body that bends nor rubber round a cavity; "
                "use discretization: fem",
                .is_invalid = true};
}

// Steps cost nothing, but means and extremes are sought step by step. Without contact or drives one
// step serves, since outputs are linear or quadratic in the load. A sphere must not pass by unseen.
static double load_step(void *self, double last_time) {
  Statics *c = self;
  c->last_time = last_time;
  return c->structure.setup.scene->obstacles.count || c->structure.setup.is_driven
             ? fmin(last_time / CONTACT_STEPS, fmax(c->passing_time, last_time / MOST_STEPS))
             : INFINITY;
}

// A driven case may end unloaded, so it is also judged where it was loaded most.
static void follow_drives(Statics *c, double t) {
  const ElasticSetup *s = &c->structure.setup;
  bool is_driven = s->is_driven;
  for (size_t i = 0; i < s->scene->obstacles.count; i++)
    is_driven |= ((const ObstacleKeys *)s->scene->obstacles.items[i].values)->center_drive != NULL;
  const Equilibrium *e = is_driven ? statics_solve(c, t, &(double){0}) : NULL;
  for (size_t dof = 0; e && !e->objection && dof < s->body->ndofs; dof++)
    if (fabs(e->response[dof]) > c->most_displacement) {
      c->most_displacement = fabs(e->response[dof]);
      c->most_displaced_time = t;
    }
}

// A case is not judged at every step, since every patch of contact starts small. The last step
// counts from a drive's latest switch, and so may miss the last time by rounding.
static double monitor(void *self, double t, UNUSED const double *y, unsigned *warnings) {
  Statics *c = self;
  follow_drives(c, t);
  if (!(t > 0 && fabs(t - c->last_time) <= 4 * DBL_EPSILON * t))
    return INFINITY;
  *warnings |= elastic_find_warnings(c, t);
  if (c->most_displacement > 0) {
    *warnings |= elastic_find_warnings(c, c->most_displaced_time);
    if (c->survey)
      survey_at(c, c->most_displaced_time);
  }
  for (size_t i = 0; c->survey && i < c->structure.setup.scene->obstacles.count; i++)
    if (c->hardest[i].force > 0 && c->hardest[i].t != t)
      survey_at(c, c->hardest[i].t);
  if (c->survey)
    survey_at(c, t);
  return INFINITY;
}

static size_t count_nodes(void *self) {
  return ((Statics *)self)->frame.nnodes;
}

static Frame frame(void *self, UNUSED Arena *arena) {
  return ((Statics *)self)->frame;
}

static void place_nodes(void *self, double t, UNUSED const double *y, double *positions) {
  const ElasticSetup *s = &((Statics *)self)->structure.setup;
  double factor;
  const Equilibrium *e = statics_solve(self, t, &factor);
  for (size_t v = 0; v < s->body->nnodes; v++)
    vec3_store(body_vertex(s->body, v) + s->shift +
                   factor * displacement_of(self, e, e->response, v),
               positions + 3 * v);
}

const Model elastostatic_model = {
    .name = "elastostatic",
    .doc =
        "An elastic solid in equilibrium under loads and contact, by finite or boundary elements",
    .example = elastostatic_example_yaml,
    .revision = 2,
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
    .statics.load_step = load_step,
    .jump = jump,
    .monitor = monitor,
    .observe = elastic_observe,
    .observe_item = elastic_observe_item,
    .frame = frame,
    .place_nodes = place_nodes,
    .count_nodes = count_nodes,
    .node_fields = elastic_node_fields,
    .observe_nodes = elastic_observe_nodes,
};
