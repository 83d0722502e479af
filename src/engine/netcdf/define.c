#include "engine/netcdf/define.h"

#include "base/words.h"
#include <errno.h>
#include <math.h>
#include <netcdf.h>
#include <string.h>
#include <sys/param.h>

enum { LABEL_BLOCK = 65536, LONG_REASON_CHUNK = 16, LONGEST_REPEATED_LIST = 4096 };

const char *const status_names[NSTATUSES] = {
    "ok",        "pending",    "invalid", "solver_failed", "step_limit",
    "timed_out", "non_finite", "crashed", "unconverged"};

void nc_note(NcFile *file, int status) {
  file->status = status;
  file->cause = status ? errno : 0;
}

// NetCDF calls a full disk "HDF error" or "Permission denied"; errno knows better.
const char *nc_explain(const NcFile *file) {
  const bool is_full = file->cause == ENOSPC || file->cause == EDQUOT || file->cause == EFBIG;
  return is_full ? strerror(file->cause) : nc_strerror(file->status);
}

static void put_text(NcFile *file, int variable, const char *name, const char *text) {
  NC_TRY(file, nc_put_att_text(file->id, variable, name, strlen(text), text));
}

static void put_flags(NcFile *file, int variable, const Field *field, nc_type type) {
  int *numbers = ARENA_NEW(file->arena, int, field->nwords);
  const char *meanings = "";
  for (size_t i = 0; i < field->nwords; i++) {
    numbers[i] = field->type == VALUE_MASK ? 1 << i : (int)i;
    meanings = arena_printf(file->arena, "%s%s%s", meanings, i ? " " : "", field->words[i]);
  }
  NC_TRY(file, nc_put_att_int(file->id, variable,
                              field->type == VALUE_MASK ? "flag_masks" : "flag_values", type,
                              field->nwords, numbers));
  put_text(file, variable, "flag_meanings", meanings);
}

NcVariable define_variable(NcFile *file, const Field *field, int type, const Dimension *dimensions,
                           size_t rank) {
  NcVariable variable = {.rank = rank};
  int ids[MAX_RANK] = {0};
  for (size_t d = 0; d < rank; d++) {
    variable.lengths[d] = dimensions[d].length;
    if (nc_inq_dimid(file->id, dimensions[d].name, &ids[d]))
      NC_TRY(file, nc_def_dim(file->id, dimensions[d].name, dimensions[d].length, &ids[d]));
  }
  NC_TRY(file, nc_def_var(file->id, field->name, type, (int)rank, ids, &variable.id));
  put_text(file, variable.id, "long_name", field->doc);
  put_text(file, variable.id, "units", field->units);
  if (field->key)
    put_text(file, variable.id, "study_key", field->key);
  if (field->error_of)
    put_text(file, variable.id, "error_of", field->error_of);
  if (field->automatic)
    put_text(file, variable.id, "comment", AUTOMATIC_COMMENT);
  if (field->logarithmic)
    put_text(file, variable.id, "spacing", "logarithmic");
  if ((field->type == VALUE_FLAG || field->type == VALUE_MASK) && field->nwords)
    put_flags(file, variable.id, field, type);
  if (type == NC_CHAR)
    put_text(file, variable.id, "_Encoding", "utf-8");
  // This marks the padding as missing. With a _FillValue, xarray would turn the indices into reals.
  if (field->extent == PER_TRIANGLE)
    NC_TRY(file, nc_put_att_int(file->id, variable.id, "valid_min", type, 1, &(int){0}));
  return variable;
}

static int nc_type_of(const Field *field) {
  static const nc_type types[] = {[VALUE_REAL] = NC_DOUBLE,
                                  [VALUE_INTEGER] = NC_INT,
                                  [VALUE_WORD] = NC_STRING,
                                  [VALUE_FLAG] = NC_BYTE,
                                  [VALUE_MASK] = NC_INT};
  return types[field->type];
}

// One text is stored as characters, since netCDF4 1.7.4 crashes when it opens a file with a scalar
// string twice. Each length has a dimension, since xarray drops the padding when it saves it again.
NcVariable define_known(NcFile *file, const Field *field, const Dimension *dimensions, size_t rank,
                        const double *values) {
  if (rank || field->type != VALUE_WORD)
    return define_variable(file, field, nc_type_of(field), dimensions, rank);
  const size_t length = MAX(strlen(field->words[(size_t)*values]), 1);
  const Dimension characters = {arena_printf(file->arena, "text_length_%zu", length), length};
  return (NcVariable){.id = define_variable(file, field, NC_CHAR, &characters, 1).id};
}

void put_values(NcFile *file, const NcVariable *variable, const Field *field, const size_t *start,
                const size_t *lengths, const double *values) {
  if (field->type != VALUE_WORD) {
    NC_TRY(file, nc_put_vara_double(file->id, variable->id, start, lengths, values));
  } else if (!variable->rank) {
    NC_TRY(file, nc_put_var_text(file->id, variable->id, field->words[(size_t)*values]));
  } else {
    size_t count = 1;
    for (size_t d = 0; d < variable->rank; d++)
      count *= lengths[d];
    SCOPED Arena scratch = {0};
    const char **words = ARENA_NEW(&scratch, const char *, count);
    for (size_t i = 0; i < count; i++)
      words[i] = field->words[(size_t)values[i]];
    NC_TRY(file, nc_put_vara_string(file->id, variable->id, start, lengths, words));
  }
}

static NcVariable define_label(NcFile *file, const Schema *schema, const Label *label) {
  const bool fixed = label->dimension == FIXED;
  return define_known(file, &label->field, fixed ? NULL : &schema->dimensions[label->dimension],
                      !fixed, label->values);
}

static void write_label(NcFile *file, const Schema *schema, const Label *label,
                        const NcVariable *variable) {
  const size_t length = variable->rank ? variable->lengths[0] : 1;
  SCOPED Arena scratch = {0};
  double *values = ARENA_NEW(&scratch, double, MIN(length, LABEL_BLOCK));
  for (size_t start = 0; start < length; start += LABEL_BLOCK) {
    const size_t count = MIN(length - start, LABEL_BLOCK);
    for (size_t i = 0; i < count; i++)
      values[i] = label->values ? label->values[start + i]
                                : schema->draw(schema->context, label->source, start + i);
    put_values(file, variable, &label->field, &start, &count, values);
  }
}

// The drawn parameters, which lie on a dimension but are not its own coordinate.
static const char *list_coordinates(const Schema *schema, Arena *arena) {
  Words names = {.arena = arena};
  for (const Label *label = schema->labels; label < schema->labels + schema->nlabels; label++)
    if (label->dimension != FIXED &&
        strcmp(label->field.name, schema->dimensions[label->dimension].name) != 0)
      words_add(&names, label->field.name);
  return words_join(names, " ");
}

void grid_spread(const Field *field, Grid grid, size_t *lengths) {
  const size_t all[] = {grid.ntimes, grid.nitems, grid.ncomponents};
  for (size_t d = 0; d < 3; d++)
    if (extent_dimensions[field->extent][d])
      *lengths++ = all[d];
}

// Chunks are written whole and once, so a cache would only take memory.
static void store_in_chunks(NcFile *file, int id, const size_t *lengths, bool is_deflated) {
  NC_TRY(file, nc_def_var_chunking(file->id, id, NC_CHUNKED, lengths));
  if (is_deflated)
    NC_TRY(file, nc_def_var_deflate(file->id, id, false, true, 1));
  // This fills the chunks that are left out.
  NC_TRY(file, nc_def_var_fill(file->id, id, NC_FILL, NULL));
  NC_TRY(file, nc_set_var_chunk_cache(file->id, id, 1, 1, 1));
}

typedef struct {
  NcFile *file;
  const Tiling *tiling;
  const char *coordinates;
} Definer;

// `type` is that of the field, or NC_CHAR for the reason.
static NcVariable define_per_case(const Definer *definer, const Field *field, nc_type type,
                                  bool is_repetitive) {
  NcFile *file = definer->file;
  const Survey *survey = definer->tiling->survey;
  const Schema *schema = survey->schema;
  const Chunk chunk = type == NC_CHAR ? chunk_of_reason(definer->tiling)
                                      : chunk_of_field(definer->tiling, field, is_repetitive);
  Dimension dimensions[MAX_RANK];
  Box whole = {0}, piece = chunk.cases;
  size_t rank = 0;
  for (; rank < schema->ndimensions; rank++)
    dimensions[rank] = schema->dimensions[rank];
  grid_spread(field, field_grid(field, schema->ntimes, &survey->largest), whole.lengths + rank);
  grid_spread(field, chunk.grid, piece.lengths + rank);
  for (size_t d = 0; d < 3; d++)
    if (extent_dimensions[field->extent][d]) {
      dimensions[rank] = (Dimension){extent_dimensions[field->extent][d], whole.lengths[rank]};
      rank++;
    }
  if (type == NC_CHAR) {
    piece.lengths[rank] = chunk.grid.nitems;
    dimensions[rank++] = (Dimension){"reason_length", chunk.grid.nitems};
  }
  NcVariable variable = define_variable(file, field, type, dimensions, rank);
  variable.chunk = chunk;
  if (*definer->coordinates)
    put_text(file, variable.id, "coordinates", definer->coordinates);
  if (type == NC_DOUBLE)
    NC_TRY(file,
           nc_put_att_double(file->id, variable.id, "_FillValue", NC_DOUBLE, 1, &(double){NAN}));
  if (chunk.is_chunked)
    store_in_chunks(file, variable.id, piece.lengths, chunk.is_deflated);
  return variable;
}

// The long reasons go in a group, which xarray opens only when it is asked to.
static void define_long_reasons(NcFile *file, const Field *number, const Field *reason,
                                size_t length, CaseVariables *v) {
  NcFile group = *file;
  NC_TRY(&group, nc_def_grp(file->id, LONG_REASONS, &group.id));
  const Dimension dimensions[] = {{"case", NC_UNLIMITED}, {"long_reason_length", length}};
  v->long_reasons.group = group.id;
  v->long_reasons.number = define_variable(&group, number, NC_INT, dimensions, 1).id;
  v->long_reasons.text = define_variable(&group, reason, NC_CHAR, dimensions, 2).id;
  NC_TRY(&group, nc_def_var_chunking(group.id, v->long_reasons.text, NC_CHUNKED,
                                     (size_t[]){LONG_REASON_CHUNK, length}));
  NC_TRY(&group, nc_def_var_deflate(group.id, v->long_reasons.text, false, true, 1));
  file->status = group.status;
  file->cause = group.cause;
}

// An optional parameter that was not given, and that no case has filled in, is not in use.
static bool is_unset(const Survey *survey, size_t field) {
  return survey_is_fixed(survey, field) && isnan(survey->value[field]);
}

static CaseVariables define_case_variables(NcFile *file, const Tiling *tiling) {
  const Survey *survey = tiling->survey;
  const Schema *schema = survey->schema;
  const Field status = {
      "status", "1", "Outcome of the case", VALUE_FLAG, .words = status_names, .nwords = NSTATUSES};
  const Field number = {"case", "1", "Number of the case", .type = VALUE_INTEGER};
  const Field reason = {"reason", "1", .doc = "Why the case failed, or did not converge"};
  const Field attempts = {"attempts", "1", "Attempts at the case", .type = VALUE_INTEGER};
  CaseVariables v = {.result = ARENA_NEW(file->arena, NcVariable, schema->result.count),
                     .check = ARENA_NEW(file->arena, NcVariable, schema->check.count)};
  Definer definer = {file, tiling, list_coordinates(schema, file->arena)};
  v.status = define_per_case(&definer, &status, NC_BYTE, true);
  // xarray gives all variables the coordinates that one names, so a long list is not repeated.
  if (strlen(definer.coordinates) > LONGEST_REPEATED_LIST)
    definer.coordinates = "";
  v.number = define_per_case(&definer, &number, NC_INT, false);
  // Characters, since strings cost 30 bytes for each case that has no reason.
  v.reason = define_per_case(&definer, &reason, NC_CHAR, true);
  v.attempts = define_per_case(&definer, &attempts, NC_SHORT, true);
  for (size_t f = 0; f < schema->result.count; f++) {
    const Field *field = &schema->result.items[f];
    if (is_unset(survey, f))
      continue;
    v.result[f] = survey_is_fixed(survey, f) ? define_variable(file, field, NC_DOUBLE, NULL, 0)
                                             : define_per_case(&definer, field, nc_type_of(field),
                                                               field->type == VALUE_MASK);
  }
  const bool few_are_verified = schema_verifies_few(schema);
  for (size_t f = 0; f < schema->check.count; f++)
    v.check[f] = define_per_case(&definer, &schema->check.items[f], NC_DOUBLE, few_are_verified);
  if (survey_reason_width(survey) < survey->largest.reason_length)
    define_long_reasons(file, &number, &reason, survey->largest.reason_length, &v);
  return v;
}

static void put_global_attributes(NcFile *file, const Schema *schema) {
  const char *version = nc_inq_libvers();
  put_text(file, NC_GLOBAL, "Conventions", "CF-1.10");
  NC_TRY(file,
         nc_put_att_int(file->id, NC_GLOBAL, "layout_version", NC_INT, 1, &(int){LAYOUT_VERSION}));
  for (size_t a = 0; a < schema->nattributes; a++)
    put_text(file, NC_GLOBAL, schema->attributes[a].name, schema->attributes[a].text);
  put_text(file, NC_GLOBAL, "netcdf_version",
           arena_text(file->arena, version, strcspn(version, " ")));
}

CaseVariables define_file(NcFile *file, const Tiling *tiling) {
  const Survey *survey = tiling->survey;
  const Schema *schema = survey->schema;
  NcVariable *labels = ARENA_NEW(file->arena, NcVariable, schema->nlabels);
  // With filling, all would be written twice.
  NC_TRY(file, nc_set_fill(file->id, NC_NOFILL, &(int){0}));
  put_global_attributes(file, schema);
  for (size_t d = 0; d < schema->ndimensions; d++)
    NC_TRY(file, nc_def_dim(file->id, schema->dimensions[d].name, schema->dimensions[d].length,
                            &(int){0}));
  const Field time = {"time", "s", .doc = "Time"};
  const int time_id =
      schema->has_time
          ? define_variable(file, &time, NC_DOUBLE, &(Dimension){"time", schema->ntimes}, 1).id
          : 0;
  CaseVariables variables = define_case_variables(file, tiling);
  for (size_t i = 0; i < schema->nlabels; i++)
    labels[i] = define_label(file, schema, &schema->labels[i]);
  // HDF5 1.10 may crash on closing a file in which a long attribute was replaced. So the inventory
  // is written once, after any amendment.
  if (!schema->amend)
    inventory_write(file);
  NC_TRY(file, nc_enddef(file->id));

  if (schema->has_time)
    NC_TRY(file, nc_put_var_double(file->id, time_id, schema->times));
  for (size_t i = 0; i < schema->nlabels; i++)
    write_label(file, schema, &schema->labels[i], &labels[i]);
  for (size_t f = 0; f < schema->result.count; f++)
    if (survey_is_fixed(survey, f) && !is_unset(survey, f))
      NC_TRY(file, nc_put_var_double(file->id, variables.result[f].id, &survey->value[f]));
  return variables;
}
