#include "study/cases.h"

#include "base/hash.h"
#include "base/number.h"
#include "study/method.h"
#include "study/user_model.h"

#include <math.h>
#include <stdlib.h>

enum { ORDER_RUNS = 65536, MAX_RUN_LENGTH = 1024 };
#define SAMPLE_SHARE 0.02 // Of the cases of a mesh model, which are checked under `verify: auto`.
enum { FEW_CASES = 8 };   // A study of finite elements with so few has them all checked.

static double draw(const Study *study, const Setting *setting, size_t sample, size_t column) {
  if (setting->fill == FILL_TABLE) // an experiment has more samples than rows
    return setting->values[sample % setting->count];
  if (study->design == DESIGN_OWN)
    return study->method->draw(study, setting, sample, column);
  return ranges_draw(study, setting, sample, column);
}

double case_sample_value(const Study *study, const Setting *setting, size_t sample) {
  size_t column = 0;
  for (size_t v = 0; study->varied[v] != setting; v++)
    column += !setting_is_axis(study->varied[v]);
  return draw(study, setting, sample, column);
}

void case_values(const Study *study, size_t number, double *values) {
  size_t sample = case_sample(study, number), rest = number / study->nsamples;
  size_t column = study->nvaried - study->naxes;
  for (size_t v = study->nvaried; v-- > 0;) {
    const Setting *setting = study->varied[v];
    if (setting_is_axis(setting)) {
      values[v] = setting->values[rest % setting->count];
      rest /= setting->count;
    } else if (setting->fill == FILL_ROW) {
      values[v] = setting->values[number / study->nsamples % setting->count];
      column--;
    } else {
      values[v] = draw(study, setting, sample, --column);
    }
  }
}

static uint64_t key_of(const Setting *axis, double value) {
  return setting_has_words(axis) ? hash_text(HASH_START, axis->words[(size_t)value])
                                 : bits_of(value);
}

void case_keys(const Study *study, uint64_t tag, const double *values, uint64_t *keys) {
  uint64_t *other = keys + study->naxes, *last = keys + case_nkeys(study) - 1;
  for (size_t v = 0; v < study->nvaried; v++)
    if (setting_is_axis(study->varied[v]))
      *keys++ = key_of(study->varied[v], values[v]);
    else if (other < last)
      *other++ = key_of(study->varied[v], values[v]);
  *last = tag;
}

// With 64 bits, two of a million cases share a tag once in 40 million studies.
uint64_t case_tag(const Study *study, const double *values) {
  uint64_t tag = study->stamp;
  for (size_t v = 0; v < study->nvaried; v++)
    tag = hash_random(hash_random(tag, 0), key_of(study->varied[v], values[v]));
  return tag;
}

// The length of the axis if the key is not on it.
static size_t index_on_axis(const Setting *axis, uint64_t key) {
  if (setting_has_words(axis)) {
    size_t index = 0;
    while (index < axis->count && key_of(axis, axis->values[index]) != key)
      index++;
    return index;
  }
  double value;
  memcpy(&value, &key, sizeof value);
  const double *found = bsearch(&value, axis->values, axis->count, sizeof value, number_compare);
  return found ? (size_t)(found - axis->values) : axis->count;
}

bool case_from_keys(const Study *study, const uint64_t *keys, size_t nkeys, size_t *number) {
  if (nkeys <= study->naxes)
    return false;
  *number = 0;
  for (size_t a = 0; a < study->naxes; a++) {
    size_t index = index_on_axis(study->axes[a], keys[a]);
    if (index == study->axes[a]->count)
      return false;
    *number = *number * study->axes[a]->count + index;
  }
  *number = *number * study->nsamples + keys[nkeys - 1];
  return keys[nkeys - 1] < study->nsamples;
}

bool study_verifies_sample(const Study *study) {
  return isnan(study->verify) &&
         (study->model->mesh.solve_linear || study->model->statics.load_step);
}

// A command has no tolerance that could be tightened.
double study_verified_share(const Study *study) {
  if (!isnan(study->verify))
    return study->verify;
  if (!study_is_solved(study))
    return 0;
  if (!study_verifies_sample(study))
    return 1;
  const bool is_small = study->ncases <= FEW_CASES && !study->method->search;
  return is_small && study->model->scene->has_elements ? 1 : SAMPLE_SHARE;
}

bool case_is_verified(const Study *study, size_t number, const double *values) {
  const double share = study_verified_share(study);
  if (share == 0 || share == 1)
    return share == 1;
  return hash_unit(hash_random(case_tag(study, values), 1)) < share ||
         (number == 0 && study_verifies_sample(study));
}

static size_t common_divisor(size_t a, size_t b) {
  return b ? common_divisor(b, a % b) : a;
}

// Strides of the golden section spread any stretch of the order evenly over the study.
CaseOrder case_order(size_t ncases, size_t part, size_t nparts) {
  size_t length = 1 + ncases / ORDER_RUNS;
  CaseOrder order = {.ncases = ncases, .nparts = nparts, .run = part};
  order.run_length = length < MAX_RUN_LENGTH ? length : MAX_RUN_LENGTH;
  order.nruns = (ncases + order.run_length - 1) / order.run_length;
  order.stride = (size_t)(0.6180339887498949 * (double)order.nruns);
  while (common_divisor(order.stride, order.nruns) != 1)
    order.stride++;
  return order;
}

bool case_order_next(CaseOrder *order, size_t *number) {
  for (; order->run < order->nruns; order->run += order->nparts, order->offset = 0) {
    *number = order->run * order->stride % order->nruns * order->run_length + order->offset;
    if (order->offset++ < order->run_length && *number < order->ncases)
      return true;
  }
  return false;
}

// The inverse of `stride` modulo `count`, by the extended algorithm of Euclid.
static size_t inverse_of(size_t stride, size_t count) {
  ptrdiff_t factors[] = {0, 1};
  for (size_t a = count, b = stride % count, rest; b; rest = a % b, a = b, b = rest) {
    const ptrdiff_t next = factors[0] - (ptrdiff_t)(a / b) * factors[1];
    factors[0] = factors[1];
    factors[1] = next;
  }
  return (size_t)(factors[0] + (ptrdiff_t)count) % count;
}

bool case_order_has(const CaseOrder *order, size_t number) {
  const size_t run =
      number / order->run_length * inverse_of(order->stride, order->nruns) % order->nruns;
  return run % order->nparts == order->run % order->nparts;
}
