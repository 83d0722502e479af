#include "engine/journal/legend.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>

// No field is longer than the record that it is added to, or than this. Only a false header, with
// a count of impacts or nodes that no stored field bears out, would ask for more.
enum { LONGEST_UNBACKED_FIELD = 1 << 16 };

typedef struct {
  char text[64];
} ExtentName;

// "(time,node,axis)", or nothing for a scalar.
static ExtentName extent_name(Extent extent) {
  ExtentName name = {""};
  char *end = name.text;
  for (int d = 0; d < 3; d++)
    if (extent_dimensions[extent][d])
      end = stpcpy(stpcpy(end, end == name.text ? "(" : ","), extent_dimensions[extent][d]);
  *end = end == name.text ? 0 : ')';
  return name;
}

uint32_t legend_number(Fields fields) {
  uint64_t hash = HASH_START;
  for (size_t f = 0; f < fields.count; f++)
    hash =
        hash_text(hash_text(hash, fields.items[f].name), extent_name(fields.items[f].extent).text);
  return (uint32_t)hash_random(hash, 0);
}

char *legend_line(Fields fields, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  fprintf(out, "%08" PRIx32, legend_number(fields));
  for (size_t f = 0; f < fields.count; f++)
    fprintf(out, " %s%s", fields.items[f].name, extent_name(fields.items[f].extent).text);
  fputc('\n', out);
  return text_close(&text, arena);
}

// What the study fixes is the same in all the legends of its run.
static size_t count_fixed_items(Fields own, Extent extent) {
  for (size_t f = 0; f < own.count; f++)
    if (own.items[f].extent == extent)
      return own.items[f].nitems;
  return 0;
}

// Returns false if the legend has no fields, or an extent that this release does not know.
static bool read_legend(char *line, Fields own, Legend *legend, Arena *arena) {
  *legend = (Legend){.number = (uint32_t)strtoul(line, &line, 16)};
  for (char *rest, *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
    char *end = word + strcspn(word, "(");
    Extent extent = PER_CASE;
    while (strcmp(end, extent_name(extent).text) != 0)
      if (++extent == NEXTENTS)
        return false;
    *end = 0;
    *ARENA_PUSH(arena, legend->fields.items, legend->fields.count) =
        (Field){word, .extent = extent, .nitems = count_fixed_items(own, extent)};
  }
  return legend->fields.count;
}

Decoder decoder_create(uint64_t run_id, Fields fields, size_t ntimes, const char *legend_lines,
                       Arena *arena) {
  Decoder d = {run_id, ntimes, .own = {legend_number(fields), fields}};
  Legend legend;
  for (char *rest, *line = strtok_r(arena_printf(arena, "%s", legend_lines), "\n", &rest); line;
       line = strtok_r(NULL, "\n", &rest))
    if (read_legend(line, fields, &legend, arena))
      *ARENA_PUSH(arena, d.listed, d.nlisted) = legend;
  return d;
}

// Gives NULL if the record lacks the field.
static const double *find_values(const Record *record, Fields stored, size_t ntimes,
                                 const Field *wanted) {
  const double *at = record_values(record);
  for (const Field *field = stored.items; field < stored.items + stored.count; field++) {
    if (field->extent == wanted->extent && strcmp(field->name, wanted->name) == 0)
      return at;
    at += field_length(field, ntimes, record);
  }
  return NULL;
}

static const Record *rearrange(const Decoder *d, const Record *record, Fields stored,
                               Arena *scratch) {
  const Fields own = d->own.fields;
  const size_t nnamed = fields_length(stored, d->ntimes, record);
  const size_t nown = fields_length(own, d->ntimes, record);
  if (nnamed > record->nvalues ||
      nown / own.count > record->nvalues + d->ntimes + LONGEST_UNBACKED_FIELD ||
      nown + record->nvalues - nnamed > (UINT32_MAX - record->size) / sizeof(double))
    return NULL;
  Record header = *record;
  header.legend = d->own.number;
  header.nvalues = (uint32_t)(nown + record->nvalues - nnamed);
  header.size = (uint32_t)record_size(&header);
  Record *copy = arena_alloc(scratch, 1, header.size);
  *copy = header;
  memcpy(record_keys(copy), record_keys(record), header.nkeys * sizeof(uint64_t));
  double *out = record_values(copy);
  for (const Field *field = own.items; field < own.items + own.count; field++) {
    const double *values = find_values(record, stored, d->ntimes, field);
    for (size_t k = 0, length = field_length(field, d->ntimes, record); k < length; k++)
      *out++ = values ? values[k] : field_blank(field);
  }
  memcpy(out, record_values(record) + nnamed, (record->nvalues - nnamed) * sizeof *out);
  memcpy(record_reason(copy), record_reason(record), header.reason_length);
  return copy;
}

const Record *decode(const Decoder *d, const Record *record, Arena *scratch) {
  if (record->kind >= NRECORD_KINDS || record->status >= NSTATUSES)
    return NULL;
  if (record->legend == d->own.number || !d->own.fields.count || !record->nvalues)
    return record;
  arena_reset(scratch);
  for (size_t i = 0; i < d->nlisted; i++)
    if (d->listed[i].number == record->legend)
      return rearrange(d, record, d->listed[i].fields, scratch);
  return NULL;
}
