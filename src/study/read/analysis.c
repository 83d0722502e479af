// What is worked out from a sample: its quantiles, the factors that get indices, or an event.
#include "base/text/quote.h"
#include "base/words.h"
#include "study/method.h"
#include "study/read/reader.h"

enum { MOST_QUANTILES = 1000 };

void require_ranges(Reader *r) {
  if (!r->study->nranges && !r->log->errors)
    diagnose_error(r->log, r->study->design_place,
                   "this design needs a parameter with a range or distribution");
}

void list_factors(Reader *r, bool heeds_groups) {
  Study *study = r->study;
  Factors *f = &study->factors;
  f->of_range = ARENA_NEW(r->arena, size_t, study->nranges);
  for (size_t v = 0, column = 0; v < study->nvaried; v++) {
    const Setting *s = study->varied[v];
    if (s->fill != FILL_SAMPLED)
      continue;
    f->of_range[column++] = word_find_or_add(s->group && heeds_groups ? s->group : s->name,
                                             &f->names, &f->count, r->arena);
    const Setting *namesake = s->group ? study_setting_named(study, s->group) : NULL;
    if (namesake && namesake->fill == FILL_SAMPLED && !namesake->group)
      diagnose_error(r->log, s->place, "%s: its group has the name of '%s', which is not in it",
                     s->name, s->group);
  }
  require_ranges(r);
}

void read_quantiles(Reader *r, const Node *root) {
  static const double usual[] = {0.025, 0.5, 0.975};
  Study *study = r->study;
  const Node *node = yaml_find(root, "quantiles");
  study->quantiles = usual;
  study->nquantiles = sizeof usual / sizeof *usual;
  if (!node)
    return;
  const bool is_list = node->kind == NODE_LIST;
  const size_t count = is_list ? node->count : 1;
  if (node->kind == NODE_MAP || !count || count > MOST_QUANTILES) {
    diagnose_error(r->log, node->key_place,
                   "quantiles: expected a list of 1 to %d shares, as in [0.025, 0.5, 0.975]",
                   MOST_QUANTILES);
    return;
  }
  double *quantiles = ARENA_NEW(r->arena, double, count);
  for (size_t i = 0; i < count; i++) {
    const Node *item = is_list ? &node->items[i] : node;
    if (yaml_number(item, "quantiles", &quantiles[i], r->log))
      return;
    if (!(quantiles[i] > 0 && quantiles[i] < 1)) {
      diagnose_error(r->log, item->place,
                     "quantiles: %s is not between 0 and 1; write 95%% as 0.95", item->text);
      return;
    }
  }
  sort_distinct(r, quantiles, count, node->place, "quantiles");
  study->quantiles = quantiles;
  study->nquantiles = count;
  study->quantiles_text = times_text(quantiles, count, r->arena);
}

void read_event(Reader *r, const Node *design) {
  const char *name = r->study->method->name;
  const Node *event = yaml_find(design, "event");
  check_keys(r, design, r->study->method->keys, "this design");
  if (event)
    read_criterion(r, event, "event", true);
  else
    diagnose_error(r->log, design->place,
                   "%s needs a count and an event, as in {%s: 500, event: \"gap_max > 0.001\"}",
                   r->study->method->noun, name);
}

void write_event(Reader *r) {
  Study *study = r->study;
  if (r->log->errors)
    return;
  Text text;
  fprintf(text_open(&text), "{%s: %zu, event: ", study->method->name, study->nsamples);
  quote_json(text.out, study->criteria->source.formula.text);
  fputc('}', text.out);
  study->method_text = text_close(&text, r->arena);
}
