#include "study/drives.h"

#include "base/drive/history_file.h"
#include "base/drive/making.h"
#include "base/hash.h"
#include "base/number.h"

#define SLACK 1e-9 // Of the run, by which a history may fall short of it.

// The place of a drive in the values of the model or of an item.
typedef struct DriveMount {
  Drive *drive;                   // NULL if a body's own constants hide the drive of its parameter.
  const Setting *sources[MATRIX]; // Of each component.
  void *values;                   // NULL if the drive only gives an output.
} DriveMount;

// The components of the setting's parameter if all name one file, or else that setting alone.
static size_t count_sharing(const Setting *s) {
  const Setting *first = s - s->component;
  for (const Setting *other = first; other < first + s->param->shape; other++)
    if (!setting_is_history(other) || strcmp(other->words[0], s->words[0]) != 0)
      return 1;
  return s->param->shape;
}

static int check_coverage(const TimedTable *table, const char *path, double last, Error *err) {
  const double first_time = table->times[0], last_time = table->times[table->nrows - 1];
  if (first_time > SLACK * last)
    return error_set(err, "%s:%d: the history starts at %s s, but a case starts at 0", path,
                     table->first_line, number_text(first_time).text);
  if (last_time < (1 - SLACK) * last)
    return error_set(err, "%s:%d: the history ends at %s s, but the study runs until %s s", path,
                     table->last_line, number_text(last_time).text, number_text(last).text);
  return 0;
}

static int read_histories(const Study *study, Setting *first, size_t count, Arena *arena,
                          Error *err) {
  SCOPED Arena scratch = {0};
  TimedColumn columns[MATRIX];
  for (size_t c = 0; c < count; c++) {
    first[c].files = ARENA_NEW(arena, InputFile, 1);
    columns[c] = (TimedColumn){strrchr(first[c].key, '.') + 1, .units = setting_units(first)};
  }
  const char *path = path_join(study->directory, first->words[0], &scratch);
  Bytes content;
  if (file_read(path, MAX_INPUT_BYTES, &scratch, &content, err))
    return error_prefix(err, "cannot read '%s'", path);
  const uint64_t hash = hash_bytes(HASH_START, content.data, content.size);
  TimedTable table = {columns, count, .allows_others = true};
  if (timed_table_read(&table, content, path, &scratch, err) ||
      check_coverage(&table, path, study->times[study->ntimes - 1], err))
    return -1;
  for (size_t c = 0; c < count; c++) {
    const CurveRows rows = {table.times, columns[c].values, table.nrows};
    *first[c].files =
        (InputFile){hash, rows.values ? curve_fit(rows, columns[c].rounding, arena) : NULL};
  }
  return 0;
}

void drives_load_history(const Study *study, Setting *s, Arena *arena, Diagnostics *log) {
  const size_t count = count_sharing(s);
  Error err;
  if (!s->files && read_histories(study, count > 1 ? s - s->component : s, count, arena, &err))
    diagnose_error(log, s->place, "%s: %s", count > 1 ? s->param->name : s->name, err.text);
}

// A component whose column its history lacks is as if it had not been given.
static bool lacks_column(const Setting *s) {
  return setting_is_history(s) && !(s->files && s->files->data);
}

// Writes settings onto a tape, each once.
typedef struct {
  const Study *study;
  Tape tape;
  Term *terms; // For each setting: its term plus 1, or 0.
} Recorder;

static Term record(Recorder *r, const Setting *s);

static Term record_formula(Recorder *r, const Formula *formula) {
  SCOPED Arena scratch = {0};
  Term *names = ARENA_NEW(&scratch, Term, formula->nnames);
  for (size_t n = 0; n < formula->nnames; n++) {
    const FormulaName *name = &formula->names[n];
    const int state = drive_state_index(name->name);
    names[n] = name->slot < r->study->nsettings ? record(r, &r->study->settings[name->slot])
               : state < 0                      ? tape_time(&r->tape)
                                                : tape_state(&r->tape, (size_t)state);
  }
  return tape_formula(&r->tape, formula, names);
}

static Term record(Recorder *r, const Setting *s) {
  const size_t slot = (size_t)(s - r->study->settings);
  if (!r->terms[slot])
    r->terms[slot] =
        1 + (!s->follows             ? tape_slot(&r->tape, slot)
             : lacks_column(s)       ? tape_number(&r->tape, param_default(s->param, s->component))
             : setting_is_history(s) ? tape_curve(&r->tape, s->files->data)
                                     : record_formula(r, &s->formula.formula));
  return r->terms[slot] - 1;
}

static void make_drive(Binding *binding, const Study *study, DriveMount *mount, size_t body,
                       Arena *arena) {
  const Param *param = mount->sources[0]->param;
  const Shape shape = mount->values ? param->shape : SCALAR;
  SCOPED Arena scratch = {0};
  Recorder r = {study, tape_create(arena), ARENA_NEW(&scratch, Term, study->nsettings)};
  Term components[MATRIX] = {0};
  for (int c = 0; c < (int)shape && mount->sources[c]; c++)
    components[c] = record(&r, mount->sources[c]);
  mount->drive = drive_create(r.tape, components, shape,
                              mount->values ? param->driven : DRIVEN_FEEDBACK, body);
  for (int c = 0; c < (int)shape && mount->sources[c]; c++)
    drive_name(mount->drive, c, mount->sources[c]->name);
  Drives *all = &binding->drives;
  all->items = (Drive **)arena_grow(arena, (void *)all->items, all->count, sizeof(Drive *));
  all->items[all->count++] = mount->drive;
}

static unsigned what_is_followed(const DriveMount *mount) {
  unsigned follows = 0;
  for (int c = 0; c < MATRIX && mount->sources[c]; c++)
    follows |= mount->sources[c]->is_unused ? 0 : mount->sources[c]->follows;
  return follows;
}

// The mount of the parameter that a body's key falls back on, or NULL.
static const DriveMount *find_inherited(const Binding *binding, const Param *param) {
  for (size_t i = 0; i < binding->nmounts && binding->mounts[i].values == binding->params; i++)
    if (binding->mounts[i].sources[0]->param == param)
      return &binding->mounts[i];
  return NULL;
}

// `own` has a setting for each component, or is NULL for a body that the study only implies. A body
// shares the drive of its parameter unless it overrides a component or must be sensed by itself.
static void mount_on_body(Binding *binding, const Study *study, const Setting *parameter,
                          const Setting *own, size_t body, Arena *arena) {
  DriveMount mount = {.values = binding->items[body]};
  bool overrides = false;
  for (int c = 0; c < (int)parameter->param->shape; c++) {
    const bool is_own = own && own[c].order && !lacks_column(&own[c]);
    mount.sources[c] = is_own ? &own[c] : &parameter[c];
    overrides |= is_own;
  }
  const DriveMount *inherited = find_inherited(binding, parameter->param);
  const unsigned follows = what_is_followed(&mount);
  if (inherited && !overrides && (body == 0 || !(follows & FOLLOWS_MOTION)))
    mount.drive = inherited->drive;
  else if (follows)
    make_drive(binding, study, &mount, body, arena);
  if (mount.drive || inherited)
    *ARENA_PUSH(arena, binding->mounts, binding->nmounts) = mount;
}

static void mount_on_values(Binding *binding, const Study *study, const Setting *first,
                            const Setting *end, void *values, Arena *arena) {
  for (const Setting *s = first; s < end; s += s->param->shape) {
    DriveMount mount = {.values = values};
    for (int c = 0; c < (int)s->param->shape; c++)
      mount.sources[c] = &s[c];
    if (!s->param->driven || !what_is_followed(&mount))
      continue;
    make_drive(binding, study, &mount, 0, arena);
    *ARENA_PUSH(arena, binding->mounts, binding->nmounts) = mount;
  }
}

static void add_gauges(Binding *binding, const Study *study, Arena *arena) {
  const Outputs *outputs = &study->outputs;
  for (const Signal *signal = study->model->signals; signal->name; signal++) {
    bool is_wanted = false;
    for (size_t i = 0; signal->needs & NEEDS_DRIVES && i < outputs->count; i++)
      is_wanted |=
          outputs->items[i].needs & NEEDS_DRIVES && outputs->items[i].index == signal->index;
    if (!is_wanted)
      continue;
    DriveMount *mount = ARENA_PUSH(arena, binding->mounts, binding->nmounts);
    mount->sources[0] = study_setting_named(study, signal->name);
    make_drive(binding, study, mount, 0, arena);
    *ARENA_PUSH(arena, binding->drives.gauges, binding->drives.ngauges) =
        (DriveGauge){mount->drive, signal->index};
  }
}

void drives_create(Binding *binding, const Study *study, Arena *arena) {
  const Setting *parameters = study->settings, *end = parameters;
  while (end->section == SECTION_PARAMETERS)
    end++;
  mount_on_values(binding, study, parameters, end, binding->params, arena);
  for (size_t i = 0; i < study->nitems; i++) { // The bodies come first.
    const StudyItem *item = &study->items[i];
    const Setting *own = study->settings + item->first;
    if (item->kind != ITEM_BODY)
      mount_on_values(binding, study, own, own + item->count, binding->items[i], arena);
    for (const Setting *s = parameters; item->kind == ITEM_BODY && s < end; s += s->param->shape)
      if (s->param->driven)
        mount_on_body(binding, study, s, item->count ? own + (s - parameters) : NULL, i, arena);
  }
  add_gauges(binding, study, arena);
}

// Returns the component that is out of its range, or -1.
static int find_out_of_range(const DriveMount *mount, Error *err) {
  for (int c = 0; c < MATRIX && mount->sources[c]; c++) {
    const Setting *s = mount->sources[c];
    const Interval met = drive_values_met(mount->drive, c);
    if (s->follows == FOLLOWS_TIME && !lacks_column(s) &&
        (param_check(s->param, s->bounds, met.low, err) ||
         param_check(s->param, s->bounds, met.high, err)))
      return c;
  }
  return -1;
}

static void store(const DriveMount *mount) {
  const Param *param = mount->sources[0]->param;
  memcpy((char *)mount->values + param->drive_offset, (const void *)&mount->drive, sizeof(void *));
  double start[MATRIX];
  drive_value(mount->drive, 0, NULL, start);
  for (int c = 0; mount->drive && c < (int)param->shape; c++)
    if (mount->sources[c]->follows)
      param_store(param, c, mount->sources[c]->follows & FOLLOWS_MOTION ? 0 : start[c],
                  mount->values);
}

int drives_bind(Binding *binding, const Study *study, const char **culprit, Error *err) {
  for (size_t i = 0; i < binding->nmounts; i++) {
    const DriveMount *mount = &binding->mounts[i];
    int c = 0;
    if (mount->drive &&
        (drive_bind(mount->drive, binding->values, study->times[study->ntimes - 1], &c, err) ||
         (c = find_out_of_range(mount, err)) >= 0))
      return error_prefix(err, "%s", *culprit = mount->sources[c]->name);
    if (mount->values)
      store(mount);
  }
  return 0;
}
