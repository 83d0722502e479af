#include "models/material/params.h"

#include "base/rows.h"

#define ROW_STRUCT MaterialParams

// clang-format off
#define APPLIED(name, quantity, place, units, what, when)                                          \
  {name, offsetof(MaterialParams, applied[quantity][place].value), PARAM_REAL, SCALAR, units, "0", \
   .doc = (what), .used_when = (when), .tells_if_given = true, DRIVEN(applied[quantity][place].value, LOAD)}
#define APPLIED_COMPONENT(word, axes, quantity, place, units)                                      \
  APPLIED("applied_" word "_" axes, quantity, place, units,                                        \
          "Component " axes " of the " word ", in place of a history", "loading=" word " and dimension=3")
#define APPLIED_LOADS(word, quantity, units)                                                       \
  APPLIED("applied_" word, quantity, ALONG_BAR, units,                                             \
          "The " word " of a bar, in place of a history", "loading=" word " and dimension=1"),     \
  APPLIED_COMPONENT(word, "xx", quantity, XX, units), APPLIED_COMPONENT(word, "yy", quantity, YY, units), \
  APPLIED_COMPONENT(word, "zz", quantity, ZZ, units), APPLIED_COMPONENT(word, "xy", quantity, XY, units), \
  APPLIED_COMPONENT(word, "yz", quantity, YZ, units), APPLIED_COMPONENT(word, "xz", quantity, XZ, units)
// clang-format on

const Param material_params[] = {
    {CHOICE(dimension), "1", "1|3", .doc = "A bar, or a solid that yields by von Mises"},
    {CHOICE(loading), "strain", "strain|stress|cycle",
     .doc = "What the load prescribes, or a built-in cycle of strain"},
    {MEMBER(history), PARAM_FILE, SCALAR, "1", .doc = "CSV file of time and strain or stress",
     .used_when = "loading=strain|stress", .load = history_load, .is_optional = true},
    APPLIED_LOADS("strain", STRAIN, "1"),
    APPLIED_LOADS("stress", STRESS, "Pa"),
    {REAL(strain_amplitude), "1", "0.003", .doc = "Strain at the first peak of the cycle",
     .used_when = "loading=cycle"},
    {REAL(frequency), "Hz", "1", "(0, inf)", .doc = "Frequency of the cycle",
     .used_when = "loading=cycle"},

    {REAL(young_modulus), "Pa", "200e9", "(0, inf)", .doc = "Young's modulus"},
    {REAL(poisson_ratio), "1", "0.3", "(-1, 0.5]", .doc = "Poisson's ratio",
     .used_when = "dimension=3"},
    {REAL(yield_stress), "Pa", "200e6", "[0, inf)", .doc = "Stress at first yield"},
    {REAL(hardening), "Pa", "0", "[0, inf)", .doc = "Rise of the flow stress per plastic strain"},
    {REAL(saturation_stress), "Pa", "0", .tells_if_given = true,
     .doc = "Q in Voce's addition Q (1 - exp(-b p)) to the flow stress; negative to soften"},
    {REAL(saturation_rate), "1", NULL, NOT_NEGATIVE, .doc = "b in that term",
     .used_when = "saturation_rate", .tells_if_given = true},
    {REAL(kinematic_hardening), "Pa", "0", NOT_NEGATIVE, .tells_if_given = true,
     .doc = "C in the law X' = C ep' - gamma X p' of the back stress"},
    {REAL(kinematic_recovery), "1", "0", NOT_NEGATIVE, .doc = "gamma in that law",
     .tells_if_given = true},
    {REAL(creep_viscosity), "Pa s", "0", "[0, inf)",
     .doc = "Overstress per rate of plastic strain, or 0 for no creep"},
    {REAL(creep_exponent), "1", "1", "[1, inf)", .tells_if_given = true,
     .doc = "n in the law creep_viscosity p' = s0 (overstress / s0)^n"},
    {REAL(creep_stress), "Pa", NULL, POSITIVE,
     .doc = "s0 in that law, which must be given unless n is 1", .used_when = "creep_stress",
     .tells_if_given = true},
    {REAL(tensile_strength), "Pa", NULL, "(0, inf)",
     .doc = "Tension at which it breaks, by default never"},
    {REAL(compressive_strength), "Pa", NULL, "(0, inf)",
     .doc = "Compression at which it breaks, by default never"},
    {0},
};

Material material_law(const MaterialParams *p) {
  const bool is_kinematic = p->kinematic_hardening > 0;
  const bool saturates = fabs(p->saturation_stress) > 0 && p->saturation_rate > 0;
  return (Material){.young_modulus = p->young_modulus,
                    .poisson_ratio = p->poisson_ratio,
                    .yield_stress = p->yield_stress,
                    .hardening = p->hardening,
                    .creep_viscosity = p->creep_viscosity,
                    .tensile_strength = given_or(p->tensile_strength, INFINITY),
                    .compressive_strength = given_or(p->compressive_strength, INFINITY),
                    .kinematic_hardening = is_kinematic ? p->kinematic_hardening : 0,
                    .kinematic_recovery = is_kinematic ? given_or(p->kinematic_recovery, 0) : 0,
                    .saturation_stress = saturates ? p->saturation_stress : 0,
                    .saturation_rate = saturates ? p->saturation_rate : 0,
                    .creep_exponent = p->creep_viscosity > 0 ? given_or(p->creep_exponent, 1) : 1,
                    .creep_stress = p->creep_stress};
}

const LoadHistory *material_history(const MaterialParams *p) {
  const HistoryFile *file = p->history;
  if (p->loading == LOADING_CYCLE || !file)
    return NULL;
  const LoadHistory *loads = p->dimension == DIMENSION_3 ? file->tensor : file->scalar;
  return &loads[p->loading == LOADING_STRESS ? STRESS : STRAIN];
}

const AppliedLoad *material_applied_load(const MaterialParams *p) {
  if (p->loading == LOADING_CYCLE)
    return NULL;
  const AppliedLoad *loads = p->applied[p->loading == LOADING_STRESS ? STRESS : STRAIN];
  const int first = p->dimension == DIMENSION_3 ? XX : ALONG_BAR;
  const int last = p->dimension == DIMENSION_3 ? XZ : ALONG_BAR;
  for (int c = first; c <= last; c++)
    if (!isnan(loads[c].value) || loads[c].value_drive)
      return &loads[first];
  return NULL;
}

static int check_law(const MaterialParams *p, const char **culprit, Error *err) {
  *culprit = "saturation_stress";
  if (fabs(p->saturation_stress) > 0 && isnan(p->saturation_rate))
    return error_set(err, "saturation_stress needs a saturation_rate");
  if (p->saturation_stress < -p->yield_stress)
    return error_set(err, "saturation_stress is below -yield_stress, so the flow stress would "
                          "become negative");
  if (-p->saturation_stress * p->saturation_rate >= p->young_modulus + p->hardening)
    return error_set(err, "-saturation_stress times saturation_rate exceeds young_modulus, so the "
                          "material would soften faster than it can unload");
  *culprit = "saturation_rate";
  if (p->saturation_rate > 0 && isnan(p->saturation_stress))
    return error_set(err, "saturation_rate needs a saturation_stress");
  *culprit = "kinematic_recovery";
  if (p->kinematic_recovery > 0 && isnan(p->kinematic_hardening))
    return error_set(err, "kinematic_recovery needs a kinematic_hardening");
  *culprit = "creep_exponent";
  if (p->creep_exponent > 1 && isnan(p->creep_stress))
    return error_set(err, "a creep_exponent above 1 needs a creep_stress: the overstress at which "
                          "the rate of creep is creep_stress / creep_viscosity");
  return 0;
}

static int check_source(const MaterialParams *p, const char **culprit, Error *err) {
  const char *name = p->loading == LOADING_STRESS ? "stress" : "strain";
  const char *suffix = p->dimension == DIMENSION_3 ? "_xx and the like" : "";
  *culprit = p->history ? "history" : "loading";
  if (p->loading == LOADING_CYCLE)
    return 0;
  if (p->history && material_applied_load(p))
    return error_set(err, "give history or applied_%s%s, not both", name, suffix);
  if (!p->history && !material_applied_load(p))
    return error_set(err, "loading: %s needs a history, or applied_%s%s", name, name, suffix);
  return 0;
}

int material_check(const void *params, const char **culprit, Error *err) {
  const MaterialParams *p = params;
  if (check_source(p, culprit, err) || check_law(p, culprit, err))
    return -1;
  const LoadHistory *history = material_history(p);
  if (history && history->problem) {
    *culprit = "history";
    return error_set(err, "history: %s", history->problem);
  }
  if (p->dimension == DIMENSION_3 && p->poisson_ratio == 0.5 && p->loading != LOADING_STRESS) {
    *culprit = "poisson_ratio";
    return error_set(err, "with poisson_ratio 0.5 the strain does not determine the pressure; "
                          "lower it, or use loading: stress");
  }
  return 0;
}
