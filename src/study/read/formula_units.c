// The units of derived outputs, and warnings of formulas that mix units.
#include "base/text/formula_units.h"
#include "base/drive/schedule.h"
#include "study/read/reader.h"

// A user's model may leave its units out, and they then read "1".
static FormulaUnit unit_as_declared(const Study *study, const char *text) {
  return (FormulaUnit){text && !(study->own && strcmp(text, "1") == 0) ? text : NULL, false};
}

// A variable has no unit of its own, but takes that of a parameter which is set to it.
static FormulaUnit *list_known_units(const Study *study, Arena *arena) {
  FormulaUnit *units = ARENA_NEW(arena, FormulaUnit, slot_of_output(study, study->outputs.count));
  for (size_t i = 0; i < study->nsettings; i++)
    units[i] = unit_as_declared(study, setting_units(&study->settings[i]));
  for (size_t i = 0; i < study->nsettings; i++) {
    const PlacedFormula *f = study_formula_in(study, i);
    if (f && f->formula.length == 1 && f->formula.nnames &&
        f->formula.names->slot < study->nsettings && !units[f->formula.names->slot].text)
      units[f->formula.names->slot] = units[i];
  }
  units[slot_of_time(study)] = (FormulaUnit){"s", false};
  for (size_t i = 0; i < study->outputs.count; i++) {
    const Output *output = &study->outputs.items[i];
    const bool is_variable = output->needs & NEEDS_DRIVES && strcmp(output->units, "1") == 0;
    units[slot_of_output(study, i)] = unit_as_declared(study, is_variable ? NULL : output->units);
  }
  return units;
}

static FormulaUnit infer(Reader *r, const PlacedFormula *f, const FormulaUnit *units, bool warns) {
  const char *clash[2] = {0};
  const FormulaUnit unit = formula_unit(&f->formula, units, r->arena, clash);
  if (clash[0] && warns)
    diagnose_warning(r->log, f->place, CODE(mixed_units),
                     "%s: the formula mixes the units '%s' and '%s'", f->owner, clash[0], clash[1]);
  return unit;
}

// The names of the motion share the slot of the time, so each name gets a slot of its own here.
static FormulaUnit infer_drive(Reader *r, const Setting *s, const FormulaUnit *units) {
  PlacedFormula f = s->formula;
  f.formula.names = ARENA_NEW(r->arena, FormulaName, f.formula.nnames);
  FormulaUnit *own = ARENA_NEW(r->arena, FormulaUnit, f.formula.nnames);
  for (size_t n = 0; n < f.formula.nnames; n++) {
    const FormulaName name = s->formula.formula.names[n];
    const Signal *sensed =
        name.slot == slot_of_time(r->study) ? study_sensed_signal(r->study, name.name) : NULL;
    own[n] = sensed ? (FormulaUnit){sensed->units, false} : units[name.slot];
    f.formula.names[n].slot = n;
  }
  return infer(r, &f, own, !r->study->has_experiments);
}

void infer_units(Reader *r) {
  const Study *study = r->study;
  FormulaUnit *units = list_known_units(study, r->arena);
  for (size_t i = 0; i < study->nformulas; i++) {
    const size_t slot = study->formula_order[i];
    Derived *derived =
        slot < study->nsettings ? NULL : &study->derived[slot - slot_of_derived(study, 0)];
    // Those of an experiment have their units from the whole study, which has given the warnings.
    FormulaUnit unit =
        !derived && study->settings[slot].follows
            ? infer_drive(r, &study->settings[slot], units)
            : infer(r, study_formula_in(study, slot), units, derived && !derived->units);
    if (derived && derived->reduction == OUTPUT_INTEGRAL && unit.text)
      unit.text = units_product(unit.text, "s", 1, r->arena);
    if (!units[slot].text)
      units[slot] = unit;
    if (derived)
      derived->units = unit.text ? unit.text : "1";
  }
  for (size_t i = 0; i < study->ncriteria; i++) {
    const FormulaUnit unit = infer(r, &study->criteria[i].source, units, true);
    study->criteria[i].units = unit.text ? unit.text : "1";
  }
}
