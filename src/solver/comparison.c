// The difference between two solves is the error of the looser one, and so is far above that of
// the tighter. For a single number it may be small by chance, however, and it is zero where both
// take the same steps. So the bound has terms for those too.
#include "solver/comparison.h"

#include "solver/impacts.h"

#include <float.h>
#include <string.h>
#include <sys/param.h>

// A body that rattles is chaotic, but ever less so as it comes to rest. Its error then falls only
// with a root of the tolerance, and erratically. The figures are from random tosses of dice.
enum { RATTLING_IMPACTS = 8 };
#define RATTLING_SHARE 0.1  // Of the root of the state's difference, for the bound.
#define RATTLING_DOUBT 3e-5 // A difference above this is doubtful, as is another count of impacts.

// The terms of the bound.
#define MARGIN 2.0 // Times the output's own difference.
#define FIRST_IMPACT_SHARE                                                                         \
  1e-6                    // The most that later differences of the state add to the first impact.
#define LOCAL_ERRORS 10.0 // Times rtol and the output's range.
#define ROUNDINGS 16.0    // Times the rounding of like quantities, and the root of the steps.

// An output is judged against its own size, but that is at least so much of its signal's range, and
// of the size of like quantities.
#define LEAST_OF_RANGE 1e-3
#define LEAST_OF_LIKE 1e-10
// Below this share of like quantities, an output with no digit in common is noise around zero. So
// is one below the model's resolution.
#define NOISE 1e-6

// The elements of a mesh ring at frequencies that its steps barely resolve and that no real body
// has. So a change below this share of an output's scale is the mesh's own, and no sign that the
// steps are too long. It still counts in the error.
#define MESH_RESOLUTION 0.01
#define RINGING_RESOLUTION 0.05 // For a force or a stress at an instant, where ringing shows most.
// Where touches fall anywhere within the steps, halving those need not halve the error.
#define ERRATIC_MARGIN 3.0
#define RIGID_RESOLUTION 0.008 // Of a length's travel. With the check's own share it is under 1%.
#define LEAST_TRAVEL 0.1       // Of the first unknown's scale, which is the size of the least body.
#define NEGLIGIBLE_COMPONENT 1e-3
#define LEAST_OF_RESPONSE 1e-4 // This gives a scale to a signal that is only noise round zero.

// What the two solves have for one output.
typedef struct {
  double change;         // The largest difference.
  double excess;         // The same, without what a leap explains.
  double size;           // The largest magnitude in the tighter solve.
  double squares, count; // Of the excesses.
} Spread;

// A value that only one solve has, such as the end of an impact, differs without bound.
static void spread_add(Spread *s, double looser, double tighter, double leap) {
  const double change = !isnan(looser) != !isnan(tighter) ? INFINITY : fabs(looser - tighter);
  if (fabs(tighter) > s->size)
    s->size = fabs(tighter);
  if (change > s->change && !(isinf(change) && isinf(leap)))
    s->change = change;
  if (change - leap > s->excess)
    s->excess = change - leap;
  s->squares += change > leap ? (change - leap) * (change - leap) : 0;
  s->count++;
}

static const Leap *find_leap(const Solution *solution, size_t time) {
  const Trace *trace = solution->trace;
  size_t low = 0, high = trace->nleaps;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (trace->leaps[middle].time == time)
      return &trace->leaps[middle];
    *(trace->leaps[middle].time < time ? &low : &high) =
        middle + (trace->leaps[middle].time < time);
  }
  return NULL;
}

typedef struct {
  const Problem *problem;
  const Solution *looser, *tighter;
} SolvePair;

static const Leap *leap_of(const SolvePair *p, size_t time) {
  const Leap *leap = find_leap(p->tighter, time);
  return leap ? leap : find_leap(p->looser, time);
}

static double state_difference(const SolvePair *p) {
  const Trace *a = p->looser->trace, *b = p->tighter->trace;
  double largest = 0;
  for (size_t k = (b->ntimes - 1) % b->stride; k < b->ntimes; k += b->stride) {
    const double *x = trace_state(a, k), *y = trace_state(b, k);
    const Leap *leap = leap_of(p, k);
    for (size_t i = 0; i < b->nstate; i++) {
      const double change = fabs(x[i] - y[i]) - (leap ? leap->state[i] : 0);
      const double typical = p->problem->layout.scale[i] * (b->amplitude > 0 ? b->amplitude : 1);
      const double scale = MAX(MAX(fabs(y[i]), b->state_ranges[i]), typical);
      if (change > largest * scale)
        largest = change / scale;
    }
  }
  return largest;
}

static double span_of(const Problem *problem) {
  return problem->times[problem->ntimes - 1] - problem->reduce_from;
}

// How much an output may differ because an event falls on that output time.
static double allowance(const SolvePair *p, const Output *output, size_t time) {
  const Problem *problem = p->problem;
  const Leap *leap = leap_of(p, time);
  if (!leap)
    return 0;
  const double impulse = fabs(leap->impulses[output->index]);
  const double span = span_of(problem);
  return output->kind == OUTPUT_INTEGRAL           ? impulse
         : output->kind == OUTPUT_MEAN && span > 0 ? impulse / span
                                                   : leap->signals[output->index];
}

static Spread spread_of_signal(const SolvePair *p, size_t i) {
  const Output *output = &p->problem->outputs.items[i];
  const double *a = p->looser->values[i], *b = p->tighter->values[i];
  const size_t ntimes = p->problem->ntimes;
  Spread s = {0};
  if (output->kind == OUTPUT_SERIES) {
    const bool leaps = p->looser->trace->nleaps || p->tighter->trace->nleaps;
    for (size_t k = 0; k < ntimes; k++)
      spread_add(&s, a[k], b[k], leaps ? allowance(p, output, k) : 0);
  } else {
    const bool spans = ntimes > 1 && output->kind != OUTPUT_FINAL && output->kind != OUTPUT_SCALAR;
    spread_add(&s, *a, *b,
               allowance(p, output, ntimes - 1) + (spans ? allowance(p, output, 0) : 0));
  }
  return s;
}

// The bounces of a body that comes to rest go on until a tolerance ends them, so the negligible
// ones at the end are left out. So is one that starts or ends just at the last time.
static Spread spread_of_impacts(const SolvePair *p, size_t i) {
  const Output *output = &p->problem->outputs.items[i];
  const Solution *a = p->looser, *b = p->tighter;
  const size_t firm = MAX(a->trace->nfirm_impacts, b->trace->nfirm_impacts);
  const size_t sure = firm - (firm && leap_of(p, p->problem->ntimes - 1));
  Spread s = {0};
  if (output->kind == OUTPUT_IMPACT_COUNT) {
    const bool has_all = fmin(*a->values[i], *b->values[i]) >= (double)sure &&
                         MIN(a->trace->nfirm_impacts, b->trace->nfirm_impacts) + 1 >= sure;
    spread_add(&s, *a->values[i], *b->values[i], has_all ? INFINITY : 0);
    s.size = 1;
    return s;
  }
  const bool is_first = output->kind == OUTPUT_FIRST_IMPACT;
  for (size_t k = 0; k < MIN(firm, is_first ? 1 : MAX_STORED_IMPACTS); k++) {
    const double x = is_first || k < a->nimpacts ? a->values[i][k] : NAN;
    const double y = is_first || k < b->nimpacts ? b->values[i][k] : NAN;
    spread_add(&s, x, y, k >= sure && isnan(x - y) ? INFINITY : 0);
  }
  s.size = output->index == IMPACT_RESTITUTION ? fmax(s.size, 1) : s.size;
  return s;
}

// The model's table of signals, and then that of each item that is observed.
typedef struct {
  const Signal *rows;
  size_t first; // What the indices of the rows count from.
} SignalTable;

static SignalTable table_at(const Problem *problem, size_t number) {
  if (!number)
    return (SignalTable){problem->model->signals, 0};
  const ItemBlock *block = &problem->outputs.blocks[number - 1];
  return (SignalTable){problem->model->scene->item_signals[block->item->kind].table, block->first};
}

// The index of the signal's first component goes to `first`.
static const Signal *signal_at(const Problem *problem, size_t index, size_t *first) {
  size_t number = problem->outputs.nblocks;
  while (table_at(problem, number).first > index)
    number--;
  const SignalTable table = table_at(problem, number);
  const Signal *signal = table.rows;
  while (index - table.first - signal->index >= signal->shape)
    signal++;
  *first = table.first + signal->index;
  return signal;
}

// The size of the signals that have the units of this one. Pure numbers have no common size. Forces
// have one even if the body never touches anything.
static double size_of_like(const Problem *problem, const Trace *trace, size_t index) {
  const Signal *own = signal_at(problem, index, &(size_t){0});
  double size = strcmp(own->units, "N") ? 0 : given_or(problem->layout.impact_threshold, 0);
  for (size_t number = 0; number <= problem->outputs.nblocks; number++) {
    const SignalTable table = table_at(problem, number);
    for (const Signal *s = table.rows; s->name; s++)
      if (s == own || (s->units[0] == own->units[0] && strcmp(s->units, own->units) == 0 &&
                       strcmp(s->units, "1") != 0))
        for (size_t c = table.first + s->index; c < table.first + s->index + s->shape; c++)
          size = MAX(size, MAX(trace->ranges[c], trace->responses[c]));
  }
  return size;
}

// What the output would be if it were taken where its signal is largest, or if nothing in its sum
// cancelled. A series or a peak shows its own range.
static double range_of(const Problem *problem, const Trace *trace, size_t i) {
  const Output *output = &problem->outputs.items[i];
  const double span = span_of(problem);
  if (output->kind == OUTPUT_INTEGRAL)
    return trace->totals[i];
  if (output->kind == OUTPUT_MEAN && span > 0)
    return trace->totals[i] / span;
  return output->kind == OUTPUT_MAX || output->kind == OUTPUT_MIN ? 0
                                                                  : trace->ranges[output->index];
}

static void judge(Comparison *c, const char *name, double excess, double scale) {
  if (excess > c->difference * scale || isinf(excess)) {
    c->difference = excess / scale;
    c->culprit = name;
  }
}

// The error of one output. `shared` is what the state's error may add, relative to its range.
static double compare_output(const SolvePair *p, size_t i, double shared, Comparison *c) {
  const Problem *problem = p->problem;
  const Output *output = &problem->outputs.items[i];
  const Trace *trace = p->tighter->trace;
  const double resolution = problem->layout.resolution;
  const double local = LOCAL_ERRORS * problem->options.rtol + resolution;
  if (output->kind >= OUTPUT_IMPACTS) {
    const Spread s = spread_of_impacts(p, i);
    const double share = output->kind == OUTPUT_IMPACTS ? local + shared
                         : output->kind == OUTPUT_FIRST_IMPACT
                             ? local + fmin(shared, FIRST_IMPACT_SHARE)
                             : 0;
    judge(c, output->name, s.excess, s.size);
    return MARGIN * s.change + share * s.size;
  }
  const Spread s = spread_of_signal(p, i);
  const double duration = output->kind == OUTPUT_INTEGRAL ? span_of(problem) : 1;
  const double range = range_of(problem, trace, i);
  const double like = size_of_like(problem, trace, output->index) * duration;
  const bool is_noise = s.size <= NOISE * like && s.size <= fmax(2 * s.change, resolution * like);
  judge(c, output->name, s.excess,
        is_noise ? like : fmax(s.size, fmax(LEAST_OF_RANGE * range, LEAST_OF_LIKE * like)));
  const double rounding = ROUNDINGS * DBL_EPSILON * sqrt(1 + (double)p->tighter->steps) * like;
  // An output that is tiny beside its like is only as good as the tolerance of those.
  const double tiny = is_noise                 ? s.size
                      : s.size <= NOISE * like ? fmin(s.size, problem->options.rtol * like)
                                               : 0;
  return MARGIN * s.change + (local + shared) * fmax(s.size, range) + rounding + tiny;
}

static Spread spread_of(const SolvePair *p, size_t i) {
  return (p->problem->outputs.items[i].kind >= OUTPUT_IMPACTS ? spread_of_impacts
                                                              : spread_of_signal)(p, i);
}

// The greatest that any component of the output's signal has been, in the output's units.
static double size_of_signal(const Problem *problem, const Trace *trace, size_t i) {
  const Output *output = &problem->outputs.items[i];
  if (output->kind >= OUTPUT_IMPACTS)
    return 0;
  size_t first;
  const Signal *signal = signal_at(problem, output->index, &first);
  double size = strcmp(signal->units, "N") ? 0 : given_or(problem->layout.impact_threshold, 0);
  for (size_t c = first; c < first + signal->shape; c++)
    size = MAX(size, MAX(trace->ranges[c], LEAST_OF_RESPONSE * trace->responses[c]));
  return output->kind == OUTPUT_INTEGRAL ? size * span_of(problem) : size;
}

// A length counts by how far it has changed, so neither the origin nor a motion along another axis
// excuses an error in it. Its history must agree at every time.
static void judge_rigid_length(const SolvePair *p, const Output *output, Spread s, Comparison *c) {
  const double size = p->problem->layout.scale[0];
  const double scale = fmax(p->tighter->trace->travels[output->index], LEAST_TRAVEL * size);
  judge(c, output->name, s.excess - RIGID_RESOLUTION * scale, scale);
}

// The nodes of a mesh ring out of phase in any two solves, so its outputs alone are compared, and
// a history by its root mean square. The error of the tighter solve is at most the change, since
// that has half the step or less.
static void compare_meshes(const SolvePair *p, Comparison *c) {
  const Problem *problem = p->problem;
  for (size_t i = 0; i < problem->outputs.count; i++) {
    const Spread s = spread_of(p, i);
    const double scale = fmax(s.size, size_of_signal(problem, p->tighter->trace, i));
    const double excess = s.count > 0 ? sqrt(s.squares / s.count) : 0;
    const Output *output = &problem->outputs.items[i];
    const bool rings = (output->kind == OUTPUT_SERIES || output->kind == OUTPUT_FINAL) &&
                       (strcmp(output->units, "N") == 0 || strcmp(output->units, "Pa") == 0);
    if (problem->layout.never_rings && strcmp(output->units, "m") == 0)
      judge_rigid_length(p, output, s, c);
    else
      judge(c, output->name, excess - (rings ? RINGING_RESOLUTION : MESH_RESOLUTION) * scale,
            scale);
    c->errors[i] = (problem->layout.has_whole_steps ? ERRATIC_MARGIN : 1) * s.change +
                   (LOCAL_ERRORS * problem->options.rtol + problem->layout.resolution) * s.size;
  }
}

OutputChange output_change(const Problem *problem, const Solution *first, const Solution *second,
                           size_t output) {
  const Spread s = spread_of(&(SolvePair){problem, first, second}, output);
  return (OutputChange){s.change, s.size,
                        s.size <
                            NEGLIGIBLE_COMPONENT * size_of_signal(problem, second->trace, output)};
}

// The outputs of a command, or of a model that has no state.
static void compare_repeats(const SolvePair *p, Comparison *c) {
  for (size_t i = 0; i < p->problem->outputs.count; i++) {
    const Output *output = &p->problem->outputs.items[i];
    Spread s = {0};
    for (size_t k = 0; k < (output->kind == OUTPUT_SERIES ? p->problem->ntimes : 1); k++)
      spread_add(&s, p->looser->values[i][k], p->tighter->values[i][k], 0);
    judge(c, output->name, s.excess, s.size);
    c->errors[i] = MARGIN * s.change;
  }
}

void solutions_compare(const Problem *problem, const Solution *looser, const Solution *tighter,
                       Comparison *c) {
  const SolvePair p = {problem, looser, tighter};
  *c = (Comparison){0, "the state", .errors = c->errors};
  if (!tighter->trace) {
    compare_repeats(&p, c);
    return;
  }
  if (problem->layout.form == FORM_MESH) {
    compare_meshes(&p, c);
    return;
  }
  const double state = c->difference = state_difference(&p);
  const size_t before = looser->trace->nfirm_impacts, count = tighter->trace->nfirm_impacts;
  const bool rattles = problem->model->jumps_at_impacts && count >= RATTLING_IMPACTS;
  c->is_doubtful = rattles && (state > RATTLING_DOUBT || before > count + 1 || count > before + 1);
  const double shared = fmin(state + (rattles ? RATTLING_SHARE * sqrt(state) : 0), 1);
  for (size_t i = 0; i < problem->outputs.count; i++)
    c->errors[i] = compare_output(&p, i, shared, c);
}
