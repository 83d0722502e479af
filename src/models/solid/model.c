// The callbacks by which the engine runs the solid model.
#include "models/solid/fracture.h"
#include "models/solid/outputs.h"
#include "models/solid/tangent.h"

extern const char solid_example_yaml[]; // the build embeds example.yaml

enum { STEPS_PER_SURVEY = 32 };
// In one step, a stress may turn by this angle on its yield surface, in rad at the default rtol.
#define TURN_PER_STEP 0.01

enum { WARN_NARROW_START = 1 << 7 };

static double guards(void *self, double t, const double *y, double *values) {
  SolidSystem *s = self;
  nodes_place(&s->stage.motion.nodes, t, (const Particle *)y);
  values[0] = 1 - fracture_assess(s->fracture, t);
  return INFINITY;
}

static Jump jump(void *self, double t, UNUSED double elapsed, double *y) {
  SolidSystem *s = self;
  stage_begin_mode(&s->stage, t, y);
  if (s->fracture)
    fracture_break(s->fracture, t, (Particle *)y);
  return (Jump){0};
}

// A look costs as much as several steps, so they get rarer. A crack would pass for a vast strain.
static void survey(SolidSystem *s, double t, const double *y, bool is_last) {
  const Layout *layout = s->stage.layout;
  if ((++s->steps < s->next_survey && !is_last) || !isnan(s->stage.fracture_time))
    return;
  s->next_survey = s->steps + (layout->is_marched ? STEPS_PER_SURVEY : 1) + s->steps / 128;
  Nodes *nodes = &s->stage.motion.nodes;
  nodes_place(nodes, t, (const Particle *)y);
  for (size_t b = 0, first = 0; b < nodes->nbodies; first += s->surveys[b++]->mesh.nvertices)
    survey_look(s->surveys[b], (const double *)&nodes->now[first], PARTICLE_VALUES, false);
}

static double monitor(void *self, double t, const double *y, unsigned *warnings) {
  SolidSystem *s = self;
  Motion *m = &s->stage.motion;
  const Layout *layout = s->stage.layout;
  const bool is_last = t >= layout->stored_times[layout->nstored_times - 1];
  if (s->surveys)
    survey(s, t, y, is_last);
  if (s->fracture && is_last) // The last explicit step ends in no event, but may date a crack.
    guards(s, t, y, &(double){0});
  *warnings |= s->stage.starts_pressed ? WARN_NARROW_START : 0;
  const double longest = stage_monitor(&s->stage, t, y, warnings);
  if (m->is_marched || s->elements.trial == s->elements.committed)
    return longest;
  // At a kink of a path, the velocity after it counts.
  nodes_place(&m->nodes, nextafter(t, INFINITY), (const Particle *)y);
  if (elements_observe(&s->elements))
    return longest;
  return fmin(longest,
              tangent_longest_step(&s->elements, TURN_PER_STEP * sqrt(s->rtol / STAGE_RTOL)));
}

const Model solid_model = {
    .name = "solid",
    .doc = "Solids of tetrahedral finite elements, that bounce, dent and shatter",
    .example = solid_example_yaml,
    .revision = 2,
    .params = solid_params,
    .params_size = sizeof(SolidParams),
    .scene = &solid_scene,
    .signals = solid_signals,
    .nsignals = sizeof(SolidSignals) / sizeof(double),
    .default_outputs = (const char *const[]){"position", "velocity", "gap", "force", NULL},
    .warnings =
        (const char *const[]){STAGE_WARNINGS, "large_strain", "nearly_incompressible",
                              "coarse_contact", "coarse_mesh", "narrow_start", "force_spike", NULL},
    .check = solid_check,
    .inspect = solid_inspect,
    .is_large = solid_is_large,
    .create = solid_create,
    STAGE_CALLBACKS,
    .guards = guards,
    .jump = jump,
    .monitor = monitor,
    .observe = solid_observe,
    .observe_item = solid_observe_item,
    .node_fields = solid_node_fields,
    .observe_nodes = solid_observe_nodes,
    .list_matrix = solid_list_matrix,
};
