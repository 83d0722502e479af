#include "solver/observer.h"

#include <math.h>
#include <string.h>

// Signals that the steps do not resolve are reduced over spans of their own, between these shares
// of the whole time.
#define LONGEST_SPAN 0.02
#define SHORTEST_SPAN 1e-5 // where a jump or noise ends the cutting
#define SPAN_TOLERANCE 100 // times rtol
#define UNEVEN_CUT 0.45    // so that no symmetry hides an error
#define LEAST_IMPULSE 1e-6 // of the whole: a smaller component is the solver's error

static bool is_peak(const Output *output) {
  return output->kind == OUTPUT_MAX || output->kind == OUTPUT_MIN;
}
static bool is_sum(const Output *output) {
  return output->kind == OUTPUT_MEAN || output->kind == OUTPUT_INTEGRAL;
}

static bool needs_spans(const Observer *o, const Output *output) {
  if (o->problem->layout.has_free_signals || output->is_free)
    return is_sum(output) || is_peak(output);
  return is_sum(output) && output->has_kinks;
}

static bool wants_impacts(const Observer *o) {
  return o->has[OUTPUT_IMPACTS] || o->has[OUTPUT_FIRST_IMPACT] || o->has[OUTPUT_IMPACT_COUNT];
}

static double *undefined_values(size_t count, Arena *arena) {
  double *values = ARENA_NEW(arena, double, count);
  for (size_t i = 0; i < count; i++)
    values[i] = NAN;
  return values;
}

static double last_time(const Observer *o) {
  return o->problem->times[o->problem->ntimes - 1];
}

// Rounding may put an output time just before the origin.
static double from_origin(const Observer *o, double time) {
  return time > o->probe.step.origin ? time - o->probe.step.origin : 0;
}

// The outputs at the very time of an event wait for its jump.
static bool has_come(const Observer *o, double time) {
  const StepView *s = &o->probe.step;
  return s->at_event ? from_origin(o, time) < s->t : from_origin(o, time) <= s->t;
}

static void start_reductions(Observer *o) {
  const Outputs outputs = o->problem->outputs;
  const double t = from_origin(o, o->problem->reduce_from);
  o->reduces = true;
  const double *signals = probe_signals(&o->probe, t, o->needs[OUTPUT_MAX] | o->needs[OUTPUT_MIN]);
  for (size_t i = 0; i < outputs.count; i++) {
    const Output *output = &outputs.items[i];
    if (is_peak(output))
      o->peaks[i] = peak_start(output->index, output->needs, output->kind == OUTPUT_MAX ? 1 : -1, t,
                               signals[output->index]);
  }
}

static void restart_peaks(Observer *o) {
  const Outputs outputs = o->problem->outputs;
  const double *signals = probe_signals(&o->probe, 0, o->needs[OUTPUT_MAX] | o->needs[OUTPUT_MIN]);
  for (size_t i = 0; i < outputs.count; i++)
    if (is_peak(&outputs.items[i]))
      peak_restart(&o->peaks[i], signals[outputs.items[i].index]);
}

static void advance_peaks(Observer *o, double to) {
  const Outputs outputs = o->problem->outputs;
  const double *signals = probe_signals(&o->probe, to, o->needs[OUTPUT_MAX] | o->needs[OUTPUT_MIN]);
  for (size_t i = 0; i < outputs.count; i++) // searching overwrites the signals
    if (is_peak(&outputs.items[i]))
      o->sums[i] = signals[outputs.items[i].index];
  for (size_t i = 0; i < outputs.count; i++)
    if (is_peak(&outputs.items[i]))
      peak_advance(&o->peaks[i], &o->probe, to, o->sums[i]);
}

static void add_to_sum(Observer *o, size_t i, double part) {
  o->sums[i] += part;
  o->totals[i] += fabs(part);
}

// The mean of an unknown over a whole step comes from its stages. Other signals must be looked at.
static void advance_sums(Observer *o, double from, double to) {
  const Outputs outputs = o->problem->outputs;
  const StepView *step = &o->probe.step;
  const bool has_means = step->mean_of && from == o->probe.from && to == step->t;
  bool must_look = false;
  for (size_t i = 0; i < outputs.count; i++) {
    const Output *output = &outputs.items[i];
    if (is_sum(output) && has_means && output->unknown)
      add_to_sum(o, i, (to - from) * step->mean_of(step->source, output->unknown - 1));
    else
      must_look |= is_sum(output);
  }
  const ProbeRule *rule = probe_rule(&o->probe);
  for (int p = 0; must_look && p < rule->count; p++) {
    const double *signals =
        probe_signals(&o->probe, from + rule->points[p] * (to - from),
                      o->needs[OUTPUT_MEAN] | o->needs[OUTPUT_INTEGRAL] | NEEDS_IMMEDIATE);
    for (size_t i = 0; i < outputs.count; i++)
      if (is_sum(&outputs.items[i]) && !(has_means && outputs.items[i].unknown))
        add_to_sum(o, i, rule->weights[p] * (to - from) * signals[outputs.items[i].index]);
  }
}

static void add_impulse(Observer *o, const Jump *jump) {
  const Outputs outputs = o->problem->outputs;
  const double whole = fabs(jump->impulse[0]) + fabs(jump->impulse[1]) + fabs(jump->impulse[2]);
  for (size_t i = 0; i < outputs.count; i++)
    if (is_sum(&outputs.items[i]))
      add_to_sum(o, i, impacts_impulse(o->problem, jump, outputs.items[i].index));
    else if (is_peak(&outputs.items[i]) && jump->is_abrupt)
      o->peaks[i].is_infinite |=
          o->peaks[i].sign * impacts_impulse(o->problem, jump, outputs.items[i].index) >
          LEAST_IMPULSE * fmax(whole, jump->largest_impulse);
}

static void add_differences(Observer *o, double t, double weight) {
  const Outputs outputs = o->problem->outputs;
  const double *signals = probe_signals(&o->probe, t, o->span_needs);
  for (size_t i = 0; i < outputs.count; i++)
    if (needs_spans(o, &outputs.items[i])) {
      const double value = signals[outputs.items[i].index];
      o->differences[i] += weight * value;
      o->magnitudes[i] = fmax(o->magnitudes[i], fabs(value));
    }
}

// Whether Gauss's rule on the span's two parts agrees with Lobatto's on the whole. They are of one
// degree, but Lobatto's has the ends, so that no kink hides beyond the outermost points.
static bool is_resolved(Observer *o, double from, double cut, double to) {
  const size_t count = o->problem->outputs.count;
  const double span = to - from, inset = span * (0.5 - sqrt(0.05));
  memset(o->differences, 0, count * sizeof *o->differences);
  add_differences(o, from, -span / 12);
  add_differences(o, from + inset, -5 * span / 12);
  add_differences(o, to - inset, -5 * span / 12);
  add_differences(o, to, -span / 12);
  const ProbeRule *rule = &gauss_three;
  for (int p = 0; p < rule->count; p++) {
    add_differences(o, from + rule->points[p] * (cut - from), rule->weights[p] * (cut - from));
    add_differences(o, cut + rule->points[p] * (to - cut), rule->weights[p] * (to - cut));
  }
  const double tolerance = SPAN_TOLERANCE * o->problem->options.rtol * span;
  const double noise = o->problem->layout.kink_noise * span;
  for (size_t i = 0; i < count; i++)
    if (fabs(o->differences[i]) > tolerance * o->magnitudes[i] + noise)
      return false;
  return true;
}

static void reduce_span(Observer *o, double from, double to) {
  if (o->has[OUTPUT_MAX] || o->has[OUTPUT_MIN])
    advance_peaks(o, to);
  if (o->has[OUTPUT_MEAN] || o->has[OUTPUT_INTEGRAL])
    advance_sums(o, from, to);
}

static void cut_and_reduce(Observer *o, double from, double to) {
  const double share = (to - from) / (last_time(o) - o->problem->reduce_from);
  const double cut = from + UNEVEN_CUT * (to - from);
  if (share > SHORTEST_SPAN && isfinite(share) &&
      (share > LONGEST_SPAN || !is_resolved(o, from, cut, to))) {
    cut_and_reduce(o, from, cut);
    cut_and_reduce(o, cut, to);
  } else
    reduce_span(o, from, to);
}

static void store_output_times(Observer *o) {
  const Problem *problem = o->problem;
  Solution *solution = o->solution;
  for (size_t k = solution->ntimes_reached; k < problem->ntimes && has_come(o, problem->times[k]);
       k++) {
    const double t = from_origin(o, problem->times[k]);
    if (problem->times[k] == problem->reduce_from)
      start_reductions(o);
    if (o->has[OUTPUT_SERIES])
      probe_signals(&o->probe, t, o->needs[OUTPUT_SERIES]);
    if (solution->snapshots && !o->probe.objection)
      o->probe.objection =
          snapshot_take(&solution->snapshots[k], problem->model, problem->self,
                        o->probe.step.origin + t, probe_state(&o->probe, t), o->probe.arena);
    if (o->probe.objection)
      return;
    for (size_t i = 0; i < problem->outputs.count; i++) {
      const Output *output = &problem->outputs.items[i];
      if (output->kind != OUTPUT_SERIES)
        continue;
      solution->values[i][k] = o->probe.signals[output->index];
      if (!isfinite(solution->values[i][k]))
        o->probe.objection = objection_not_finite;
    }
    if (solution->states)
      memcpy(solution->states + k * o->nstate, probe_state(&o->probe, t),
             o->nstate * sizeof(double));
    if (solution->trace && trace_state(solution->trace, k))
      memcpy(trace_state(solution->trace, k), probe_state(&o->probe, t),
             o->nstate * sizeof(double));
    solution->ntimes_reached++;
  }
}

Observer observer_create(const Problem *problem, Solution *solution, Arena *arena) {
  const Outputs outputs = problem->outputs;
  Observer o = {.problem = problem,
                .nstate = problem->layout.nstate,
                .solution = solution,
                .peaks = ARENA_NEW(arena, Peak, outputs.count),
                .sums = ARENA_NEW(arena, double, 4 * outputs.count)};
  o.differences = o.sums + outputs.count;
  o.magnitudes = o.differences + outputs.count;
  o.totals = o.magnitudes + outputs.count;
  solution->values = ARENA_NEW(arena, double *, outputs.count);
  unsigned needs = 0;
  for (size_t i = 0; i < outputs.count; i++) {
    OutputKind kind = outputs.items[i].kind;
    o.has[kind] = true;
    needs |= o.needs[kind] |= outputs.items[i].needs;
    if (needs_spans(&o, &outputs.items[i])) {
      o.cuts_steps = true;
      o.span_needs |= outputs.items[i].needs;
    }
    solution->values[i] = undefined_values(kind == OUTPUT_SERIES ? problem->ntimes : 1, arena);
  }
  if (problem->keeps_states)
    solution->states = ARENA_NEW(arena, double, problem->ntimes * problem->layout.nstate);
  if (problem->keeps_frames && problem->model->count_nodes)
    solution->snapshots = ARENA_NEW(arena, Snapshot, problem->ntimes);
  if (problem->keeps_trace && (o.nstate || problem->layout.form == FORM_STATIC))
    o.tracer = tracer_create(problem, needs, arena);
  solution->trace = o.tracer.trace;
  o.probe = probe_create(problem, needs, arena);
  return o;
}

Objection observer_begin_mode(Observer *o, StepView start, Jump jump, double elapsed) {
  o->probe.step = start;
  if (o->tracer.trace)
    tracer_begin_mode(&o->tracer, &o->probe, jump);
  if ((wants_impacts(o) || o->tracer.trace) && o->problem->model->jumps_at_impacts)
    impacts_jump(&o->impacts, &o->probe, jump, elapsed);
  else if (wants_impacts(o) && elapsed == 0)
    o->impacts = impacts_start(&o->probe);
  if (o->reduces && (o->has[OUTPUT_MAX] || o->has[OUTPUT_MIN]))
    restart_peaks(o);
  if (o->reduces)
    add_impulse(o, &jump);
  store_output_times(o);
  return o->probe.objection;
}

Objection observer_advance(Observer *o, StepView step) {
  probe_advance(&o->probe, step);
  const double first = from_origin(o, o->problem->reduce_from), from = o->probe.from, to = step.t;
  const size_t next = o->solution->ntimes_reached;
  if (next < o->problem->ntimes && has_come(o, o->problem->times[next]))
    store_output_times(o);
  if (to > first)
    (o->cuts_steps ? cut_and_reduce : reduce_span)(o, from > first ? from : first, to);
  if (wants_impacts(o) && !o->problem->model->jumps_at_impacts)
    impacts_advance(&o->impacts, &o->probe);
  if (o->tracer.trace)
    tracer_advance(&o->tracer, &o->probe, o->solution->ntimes_reached);
  return o->probe.objection;
}

static double scalar_value(Observer *o, size_t i) {
  const Output *output = &o->problem->outputs.items[i];
  const double first = o->problem->reduce_from, last = last_time(o);
  if (is_peak(output))
    return o->peaks[i].is_infinite ? NAN : peak_value(&o->peaks[i]);
  if (output->kind == OUTPUT_INTEGRAL)
    return o->sums[i];
  if (output->kind == OUTPUT_MEAN && last > first)
    return o->sums[i] / (last - first);
  if (output->kind == OUTPUT_IMPACT_COUNT)
    return isnan(o->problem->layout.impact_threshold) ? NAN : (double)o->impacts.count;
  if (output->kind == OUTPUT_FIRST_IMPACT)
    return o->impacts.nstored ? o->impacts.values[0][output->index] : NAN;
  return probe_signals(&o->probe, o->probe.step.t, output->needs)[output->index];
}

Objection observer_finish(Observer *o) {
  const Outputs outputs = o->problem->outputs;
  Solution *solution = o->solution;
  Arena *arena = o->probe.arena;
  solution->nimpacts = o->has[OUTPUT_IMPACTS] ? o->impacts.nstored : 0;
  for (size_t i = 0; i < outputs.count; i++) {
    const Output *output = &outputs.items[i];
    if (output->kind == OUTPUT_IMPACTS) {
      solution->values[i] = ARENA_NEW(arena, double, solution->nimpacts);
      for (size_t k = 0; k < solution->nimpacts; k++)
        solution->values[i][k] = o->impacts.values[k][output->index];
    } else if (output->kind != OUTPUT_SERIES && solution->status == GAMBOL_STATUS_OK) {
      o->sums[i] = scalar_value(o, i);
      const bool may_be_missing = output->kind == OUTPUT_FIRST_IMPACT ||
                                  output->kind == OUTPUT_IMPACT_COUNT ||
                                  output->kind == OUTPUT_SCALAR || o->peaks[i].is_infinite;
      if ((may_be_missing ? isinf(o->sums[i]) : !isfinite(o->sums[i])) && !o->probe.objection)
        o->probe.objection = objection_not_finite;
    }
  }
  if (solution->status != GAMBOL_STATUS_OK)
    return NULL;
  if (solution->trace) {
    solution->trace->totals = o->totals;
    solution->trace->nfirm_impacts = o->impacts.nfirm;
    tracer_finish(&o->tracer, &o->probe);
  }
  for (size_t i = 0; i < outputs.count && !o->probe.objection; i++)
    if (outputs.items[i].kind != OUTPUT_SERIES && outputs.items[i].kind != OUTPUT_IMPACTS)
      solution->values[i][0] = o->sums[i];
  return o->probe.objection;
}
