// The callbacks by which the engine runs the springs model.
#include "models/springs/fracture.h"
#include "models/springs/outputs.h"

extern const char springs_example_yaml[]; // the build embeds example.yaml

// Inverted cells are looked for after so many steps, or once the time has grown by so much.
enum { STEPS_PER_LOOK = 16 };
#define GROWTH_PER_LOOK 1.1

enum { WARN_INVERTED = 1 << 3, WARN_NARROW_START = 1 << 5 };

static Jump jump(void *self, double t, UNUSED double elapsed, double *y) {
  stage_begin_mode(self, t, y);
  springs_break(self, t, (Particle *)y);
  return (Jump){0};
}

static double monitor(void *self, double t, const double *y, unsigned *warnings) {
  SpringSystem *s = self;
  Nodes *n = &s->stage.motion.nodes;
  if (s->has_solids && (s->nsteps++ % STEPS_PER_LOOK == 0 || t > GROWTH_PER_LOOK * s->look_time)) {
    s->look_time = t;
    nodes_place(n, t, (const Particle *)y);
    if (cells_have_inverted(&s->stage.cells, n->now, n->start))
      s->stage.warnings |= WARN_INVERTED;
  }
  *warnings |= s->stage.starts_pressed ? WARN_NARROW_START : 0;
  return stage_monitor(&s->stage, t, y, warnings);
}

const Model springs_model = {
    .name = "springs",
    .doc =
        "Cloth and solids as masses and springs, that yield, tear and never pass through anything",
    .example = springs_example_yaml,
    .revision = 2,
    .params = springs_params,
    .params_size = sizeof(SpringsParams),
    .scene = &springs_scene,
    .signals = springs_signals,
    .nsignals = sizeof(SpringsSignals) / sizeof(double),
    .default_outputs = (const char *const[]){"position", "velocity", "gap", "force", NULL},
    .warnings =
        (const char *const[]){STAGE_WARNINGS, "inverted_cell", "force_spike", "narrow_start", NULL},
    .check = springs_check,
    .inspect = springs_inspect,
    .is_large = springs_is_large,
    .create = springs_create,
    STAGE_CALLBACKS,
    .guards = springs_guards,
    .jump = jump,
    .monitor = monitor,
    .observe = springs_observe,
    .observe_item = springs_observe_item,
    .node_fields = springs_node_fields,
    .observe_nodes = springs_observe_nodes,
    .list_matrix = springs_list_matrix,
};
