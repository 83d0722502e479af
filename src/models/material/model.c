#include "base/rows.h"
#include "models/material/specimen.h"

extern const char material_example_yaml[]; // the build embeds example.yaml

typedef struct {
  double stress[MATRIX], strain[MATRIX], plastic_strain[MATRIX], back_stress[MATRIX];
  double equivalent_plastic_strain, flow_stress, fracture_time;
} Signals;

#define ROW_STRUCT Signals

static const Signal signals[] = {
    {SIGNAL(stress), SCALAR, "Pa", "Stress", .used_when = "dimension=1"},
    {SIGNAL(strain), SCALAR, "1", "Strain", .used_when = "dimension=1"},
    {SIGNAL(plastic_strain), SCALAR, "1", "Plastic strain", .used_when = "dimension=1"},
    {SIGNAL(back_stress), SCALAR, "Pa", "Centre of the elastic range", .used_when = "dimension=1"},
    {SIGNAL(stress), MATRIX, "Pa", "Stress", .used_when = "dimension=3"},
    {SIGNAL(strain), MATRIX, "1", "Strain", .used_when = "dimension=3"},
    {SIGNAL(plastic_strain), MATRIX, "1", "Plastic strain", .used_when = "dimension=3"},
    {SIGNAL(back_stress), MATRIX, "Pa", "Centre of the yield surface", .used_when = "dimension=3"},
    {SIGNAL(equivalent_plastic_strain), SCALAR, "1", "Accumulated plastic strain", .needs = 0},
    {SIGNAL(flow_stress), SCALAR, "Pa", "Yield stress after hardening", .needs = 0},
    {SIGNAL(fracture_time), SCALAR, "s", "Time of fracture", .is_scalar = true},
    {0},
};

static Objection observe(void *self, UNUSED double t, const double *y,
                         UNUSED const double *integrals, UNUSED unsigned needs, double *values) {
  const Specimen *s = self;
  const J2 state = specimen_state(s, y);
  const Mat3 load = specimen_load(s, y);
  Signals *out = (Signals *)values;
  mat3_store(specimen_is_broken(s) ? isotropic(0) : specimen_stress(s, y), out->stress);
  mat3_store(point_strain(&s->point, &state, load), out->strain);
  mat3_store(state.plastic_strain, out->plastic_strain);
  mat3_store(state.back_stress, out->back_stress);
  out->equivalent_plastic_strain = state.equivalent_plastic_strain;
  out->flow_stress = point_flow_stress(&s->point, &state);
  out->fracture_time = s->fracture_time;
  return NULL;
}

const Model material_model = {
    .name = "material",
    .doc = "One point of a material that yields, hardens, creeps and breaks under a load history",
    .example = material_example_yaml,
    .revision = 1,
    .default_rtol = 1e-10,
    .params = material_params,
    .params_size = sizeof(MaterialParams),
    .signals = signals,
    .nsignals = sizeof(Signals) / sizeof(double),
    .default_outputs = (const char *const[]){"stress", "strain", "plastic_strain", "flow_stress",
                                             "fracture_time", NULL},
    .warnings = specimen_warnings,
    .check = material_check,
    .create = specimen_create,
    .start = specimen_start,
    .stepped.step = specimen_step,
    .guards = specimen_guards,
    .jump = specimen_jump,
    .monitor = specimen_monitor,
    .observe = observe,
};
