// A parameter that is newer than release 0.1.0 yields its name to a study's own variable or derived
// output, so that older studies keep working. In results it then has "parameters_" before its name.
#include "base/words.h"
#include "study/read/reader.h"

#define HARDENING "kinematic_hardening kinematic_recovery saturation_stress saturation_rate "
#define PREFIX "parameters_"

// Each word stands for the names that start with it.
static const struct {
  const char *model, *stems;
} newer[] = {
    {"affine", "applied_force applied_torque dynamic_friction friction_law initial_position"},
    {"material", HARDENING "applied_strain applied_stress creep_exponent creep_stress"},
    {"near_wall", "magnetic_field magnetic_moment"},
    {"rigid", "applied_force applied_torque count initial_position_z lattice length poisson_ratio "
              "scatter spacing spinning_friction stepping young_modulus"},
    {"solid", HARDENING "fracture_energy refine_contact"},
};

static bool is_newer(const Study *study, const char *name) {
  SCOPED Arena scratch = {0};
  Words stems = {.arena = &scratch};
  for (size_t m = 0; !study->own && m < sizeof newer / sizeof *newer; m++)
    if (strcmp(newer[m].model, study->model->name) == 0)
      words_add_split(&stems, newer[m].stems);
  for (size_t i = 0; i < stems.count; i++)
    if (starts_with(name, stems.items[i]))
      return true;
  return false;
}

void yield_newer_name(Reader *r, const char *name) {
  Study *study = r->study;
  Setting *s = study_setting_named(study, name);
  if (!s || s->section != SECTION_PARAMETERS || !is_newer(study, name))
    return;
  name_index_set(&study->setting_names, s->name, NO_SUCH_NAME, r->arena);
  s->name = arena_printf(r->arena, PREFIX "%s", name);
  name_index_set(&study->setting_names, s->name, (size_t)(s - study->settings), r->arena);
}

bool variable_hides_parameter(const Study *study, const Setting *variable) {
  SCOPED Arena scratch = {0};
  const Setting *s =
      study_setting_named(study, arena_printf(&scratch, PREFIX "%s", variable->name));
  return s && s->section == SECTION_PARAMETERS;
}
