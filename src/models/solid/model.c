#include "models/solid/fracture.h"
#include "models/solid/outputs.h"
#include "models/solid/tangent.h"

extern const char solid_example_yaml[]; // the build embeds example.yaml

enum { FEWEST_NODES = 9 }; // in contact
// That of a logarithmic strain of 0.5 at a steady volume, where stresses are 4% too high.
#define MAX_DISTORTION 1.6
#define MAX_MESH_ERROR 0.1
#define TURN_PER_STEP 0.01 // of a stress on its yield surface, at the default rtol

static double guards(void *self, double t, const double *y, double *values) {
  System *s = self;
  nodes_place(&s->stage.motion.nodes, t, (const Particle *)y);
  values[0] = elements_remember(&s->elements, t) ? 1 : 1 - fracture_assess(s->fracture);
  return INFINITY;
}

static Jump jump(void *self, double t, double elapsed, double *y) {
  (void)elapsed;
  System *s = self;
  stage_begin_mode(&s->stage, t, y);
  s->elements.remembered_time = NAN;
  if (s->fracture)
    fracture_break(s->fracture, t, (Particle *)y);
  return (Jump){0};
}

// Of the bodies, in the latest step's contacts with anything but themselves. It stops at enough.
static size_t count_loaded_nodes(const Collider *c) {
  const int *body = c->nodes->body;
  int found[FEWEST_NODES];
  size_t count = 0;
  const Touch *touch;
  FOR_TOUCHES(touch, c) {
    if (!(touch->load > 0) || (touch->count > 1 && body[touch->nodes[0]] == body[touch->nodes[3]]))
      continue;
    for (int k = 0; k < touch->count; k++) {
      bool is_new = body[touch->nodes[k]] != OBSTACLE_BODY && fabs(touch->weights[k]) > 0.1;
      for (size_t i = 0; i < count; i++)
        is_new &= found[i] != touch->nodes[k];
      if (is_new)
        found[count++] = touch->nodes[k];
      if (count == FEWEST_NODES)
        return count;
    }
  }
  return count;
}

// Contacts and waves start narrow, so their warnings are taken back once they have spread.
static void doubt(System *s, double t, unsigned *warnings) {
  const Collider *c = &s->stage.motion.collider;
  if (s->widest_contact < FEWEST_NODES && t > c->accepted_time) {
    const size_t count = count_loaded_nodes(c);
    s->widest_contact = count > s->widest_contact ? count : s->widest_contact;
  }
  *warnings &= ~(unsigned)(WARN_COARSE_CONTACT | WARN_COARSE_MESH);
  if (s->elements.mesh_error > MAX_MESH_ERROR)
    *warnings |= WARN_COARSE_MESH;
  if (s->widest_contact && s->widest_contact < FEWEST_NODES)
    *warnings |= WARN_COARSE_CONTACT;
  if (s->elements.most_distortion > MAX_DISTORTION)
    *warnings |= WARN_LARGE_STRAIN;
}

static double monitor(void *self, double t, const double *y, unsigned *warnings) {
  System *s = self;
  Motion *m = &s->stage.motion;
  doubt(s, t, warnings);
  const double longest = stage_monitor(&s->stage, warnings);
  if (m->uses_impulses || !s->elements.trial)
    return longest;
  // At a kink of a path, the velocity after it counts.
  nodes_place(&m->nodes, nextafter(t, INFINITY), (const Particle *)y);
  if (elements_evaluate(&s->elements))
    return longest;
  return fmin(longest,
              tangent_longest_step(&s->elements, TURN_PER_STEP * sqrt(s->rtol / STAGE_RTOL)));
}

const Model solid_model = {
    .name = "solid",
    .doc = "Solids of tetrahedral finite elements, that bounce, dent and shatter",
    .example = solid_example_yaml,
    .revision = 1,
    .params = solid_params,
    .params_size = sizeof(SolidParams),
    .scene = &solid_scene,
    .signals = solid_signals,
    .nsignals = sizeof(SolidSignals) / sizeof(double),
    .default_outputs = (const char *const[]){"position", "velocity", "gap", "force", NULL},
    .warnings = (const char *const[]){STAGE_WARNINGS, "large_strain", "nearly_incompressible",
                                      "coarse_contact", "coarse_mesh", "narrow_start", NULL},
    .check = solid_check,
    .inspect = solid_inspect,
    .is_large = solid_is_large,
    .create = solid_create,
    STAGE_CALLBACKS,
    .guards = guards,
    .jump = jump,
    .monitor = monitor,
    .observe = solid_observe,
    .node_fields = solid_node_fields,
    .observe_nodes = solid_observe_nodes,
    .list_matrix = solid_list_matrix,
};
