#include "engine/case/fields.h"

#include "engine/case/frames.h"

static size_t count_words(const char *const *words) {
  size_t count = 0;
  while (words[count])
    count++;
  return count;
}

Field setting_field(const Setting *s, Arena *arena) {
  const Family family = s->distribution.family;
  return (Field){
      .name = s->name,
      .units = s->param->units,
      .doc = shape_doc(s->param->doc, s->param->shape, s->component, arena),
      .type = setting_has_words(s)                                         ? VALUE_WORD
              : s->param->type == PARAM_INTEGER && !setting_is_computed(s) ? VALUE_INTEGER
                                                                           : VALUE_REAL,
      .words = s->words,
      .nwords = s->nwords,
      .key = s->key,
      .automatic = setting_is_computed(s),
      .logarithmic = (s->fill == FILL_GRID || s->fill == FILL_SAMPLED || s->is_unknown) &&
                     (family == LOG_UNIFORM || family == LOG_NORMAL)};
}

static const Extent extents[] = {
    [SPAN_CASE] = PER_CASE, [SPAN_TIME] = PER_TIME, [SPAN_IMPACT] = PER_IMPACT};

Fields common_fields(const Study *study, Arena *arena) {
  static const char *const methods[] = {"bdf", "ida", "adams", "explicit", NULL};
  const char *const *warnings = study->model->warnings;
  const Field common[COMMON_FIELDS] = {
      [FIELD_STEPS] = {"steps", "1", "Steps of the solver", .type = VALUE_INTEGER},
      [FIELD_SECONDS] = {"seconds", "s", "Wall-clock time of the case", .type = VALUE_REAL},
      [FIELD_TIME_REACHED] = {"time_reached", "s", "Time up to which the case was solved",
                              .type = VALUE_REAL},
      [FIELD_WARNING] = {"warning", "1",
                         "Ways in which the case left its model's range of validity", VALUE_MASK,
                         .words = warnings, .nwords = count_words(warnings)},
      [FIELD_METHOD] = {"method_used", "1", "Methods of integration used", VALUE_MASK,
                        .words = methods, .nwords = count_words(methods)},
  };
  Fields fields = {0};
  for (size_t f = 0; f < COMMON_FIELDS; f++)
    *ARENA_PUSH(arena, fields.items, fields.count) = common[f];
  return fields;
}

Fields result_fields(const Study *study, Arena *arena) {
  Fields fields = common_fields(study, arena);
  for (size_t i = 0; i < study->nsettings; i++)
    if (setting_is_computed(&study->settings[i])) {
      *ARENA_PUSH(arena, fields.items, fields.count) = setting_field(&study->settings[i], arena);
      fields.items[fields.count - 1].slot = 1 + i;
    }
  for (size_t i = 0; i < study->outputs.count; i++) {
    const Output *o = &study->outputs.items[i];
    *ARENA_PUSH(arena, fields.items, fields.count) =
        (Field){o->name, o->units, o->doc, .extent = extents[output_span(o)],
                .slot = 1 + slot_of_output(study, i)};
  }
  if (study->frames)
    frames_declare(study, &fields, arena);
  return fields;
}

Fields file_fields(const Study *study, Arena *arena) {
  Fields fields = result_fields(study, arena);
  for (const Derived *d = study->derived; d && d < study->derived + study->nderived; d++)
    *ARENA_PUSH(arena, fields.items, fields.count) =
        (Field){d->source.owner, d->units, d->doc, .extent = extents[d->span],
                .slot = 1 + slot_of_derived(study, (size_t)(d - study->derived))};
  return fields;
}

void fields_locate(Fields fields, size_t ntimes, const Record *record, double **places) {
  double *at = record_values(record);
  for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
    if (field->slot)
      places[field->slot - 1] = at;
    at += field_length(field, ntimes, record);
  }
}

static bool is_taken(const Study *study, const char *name) {
  return study_setting_named(study, name) || study_derived_named(study, name) ||
         find_output(study->outputs, name) < study->outputs.count;
}

Fields check_fields(const Study *study, Arena *arena) {
  Fields fields = {0};
  *ARENA_PUSH(arena, fields.items, fields.count) =
      (Field){"verify_difference", "1",
              "Largest difference between the last two solves, relative to its scale",
              .check_index = CHECK_DIFFERENCE};
  if (!is_taken(study, "rtol_used"))
    *ARENA_PUSH(arena, fields.items, fields.count) =
        (Field){"rtol_used", "1", RTOL_USED_DOC, .check_index = CHECK_RTOL};
  for (size_t i = 0; study->has_model && i < study_count_results(study); i++) {
    const char *output = study_result_name(study, i);
    const char *name = arena_printf(arena, "%s_error", output);
    if (!is_taken(study, name))
      *ARENA_PUSH(arena, fields.items, fields.count) =
          (Field){name,
                  i < study->outputs.count ? study->outputs.items[i].units
                                           : study->derived[i - study->outputs.count].units,
                  arena_printf(arena, "Bound on the solver's error in %s", output),
                  .error_of = output, .check_index = CHECK_ERRORS + i};
  }
  return fields;
}
