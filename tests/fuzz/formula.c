// A formula is refused at a place within it, or can be evaluated, also as a drive.
#include "base/drive/making.h"
#include "base/drive/schedule.h"
#include "base/text/formula_units.h"
#include "fuzz/fuzz.h"

#include <math.h>

// As a prescribed motion it is refused, or has a first piece within which steps can go on. The run
// is short, since a fast wave that switches may have a million pieces.
static void try_drive(const Formula *formula, const double *slots, Arena *arena) {
  Tape tape = tape_create(arena);
  Term *names = ARENA_NEW(arena, Term, formula->nnames);
  for (size_t i = 0; i < formula->nnames; i++)
    names[i] = strcmp(formula->names[i].name, "time") ? tape_slot(&tape, i) : tape_time(&tape);
  const Term term = tape_formula(&tape, formula, names);
  Drive *drive = drive_create(tape, &term, SCALAR, DRIVEN_MOTION, 0);
  Error err = {""};
  if (drive_bind(drive, slots, 1e-3, &(int){0}, &err)) {
    EXPECT(*err.text);
    return;
  }
  DriveLimits limits = {INFINITY, INFINITY, INFINITY};
  drive_enter(drive, 0, &(DriveState){0});
  drive_limit(drive, 0, &(DriveState){0}, &limits);
  EXPECT(drive_until(drive) > 0 && limits.formula >= 0);
}

static void try_input(Bytes input, Arena *arena) {
  Formula formula;
  size_t offset;
  Error err = {""};
  if (formula_parse(input.data, arena, &formula, &offset, &err)) {
    EXPECT(*err.text && offset <= strlen(input.data));
    return;
  }
  double *slots = ARENA_NEW(arena, double, formula.nnames);
  for (size_t i = 0; i < formula.nnames; i++) {
    FormulaName *name = &formula.names[i];
    EXPECT(strncmp(input.data + name->offset, name->name, strlen(name->name)) == 0);
    name->slot = i;
    slots[i] = 0.5 + (double)i;
  }
  const FormulaValue judged = formula_judge(&formula, slots, NULL);
  EXPECT(isnan(judged.value) || (judged.value != 0 ? judged.margin >= 0 : judged.margin <= 0));
  if (formula.length < 40)
    try_drive(&formula, slots, arena);
  static const char *const some[] = {"m", "N s-1", "rad s-1", "1", NULL};
  FormulaUnit *units = ARENA_NEW(arena, FormulaUnit, formula.nnames);
  for (size_t i = 0; i < formula.nnames; i++)
    units[i].text = some[i % 5];
  formula_unit(&formula, units, arena, (const char *[2]){0});
}
