#include "solver/tracer.h"

#include "base/hash.h"
#include "solver/impacts.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_STATES = 3, STEPS_PER_LOOK = 16, NUDGES = 2 };
#define COINCIDENT 1e-8 // An event and an output time that differ by this share are one instant.
#define NUDGE 1e-6      // In each unknown's scale.

Tracer tracer_create(const Problem *problem, unsigned needs, Arena *arena) {
  const size_t nstate = problem->layout.nstate, nsignals = problem_count_signals(problem);
  const size_t stride = 1 + (problem->ntimes - 1) / MOST_STATES;
  Trace *trace = ARENA_NEW(arena, Trace, 1);
  double *sets = ARENA_NEW(arena, double, 6 * nsignals);
  *trace = (Trace){nstate,
                   problem->ntimes,
                   stride,
                   ARENA_NEW(arena, double, (1 + (problem->ntimes - 1) / stride) * nstate),
                   ARENA_NEW(arena, double, nstate),
                   .ranges = sets,
                   .firsts = sets + 4 * nsignals,
                   .travels = sets + 5 * nsignals,
                   .responses = sets + nsignals};
  for (size_t i = 0; i < nsignals; i++)
    trace->firsts[i] = NAN;
  return (Tracer){trace, needs, sets + 2 * nsignals, .state = ARENA_NEW(arena, double, nstate),
                  .gauges = problem->options.loosening <= 0};
}

// Sets the first set of signals to those at the end of the step, and returns the state there.
static const double *look(Tracer *tracer, Probe *probe) {
  const double *y = probe_state(probe, probe->step.t);
  double *ranges = tracer->trace->state_ranges;
  for (size_t i = 0; i < tracer->trace->nstate; i++)
    ranges[i] = fabs(y[i]) > ranges[i] ? fabs(y[i]) : ranges[i];
  if (probe_suppose(probe, y, tracer->needs, tracer->signals))
    return y;
  Trace *trace = tracer->trace;
  for (size_t i = 0; i < problem_count_signals(probe->problem); i++) {
    const double value = tracer->signals[i];
    if (!isfinite(value))
      continue;
    trace->firsts[i] = given_or(trace->firsts[i], value);
    trace->ranges[i] = MAX(trace->ranges[i], fabs(value));
    trace->travels[i] = MAX(trace->travels[i], fabs(value - trace->firsts[i]));
  }
  return y;
}

// Events of one instant share a leap.
static Leap *leap_at(Trace *trace, size_t time, const Probe *probe) {
  if (!trace->nleaps || trace->leaps[trace->nleaps - 1].time != time)
    *ARENA_PUSH(probe->arena, trace->leaps, trace->nleaps) =
        (Leap){time, ARENA_NEW(probe->arena, double, trace_state(trace, time) ? trace->nstate : 0),
               .signals = ARENA_NEW(probe->arena, double, problem_count_signals(probe->problem)),
               .impulses = ARENA_NEW(probe->arena, double, problem_count_signals(probe->problem))};
  return &trace->leaps[trace->nleaps - 1];
}

void tracer_advance(Tracer *tracer, Probe *probe, size_t next_time) {
  const Problem *problem = probe->problem;
  const double now = probe->step.origin + probe->step.t;
  // The end of a mode that is set beforehand is the same in every solve.
  const bool may_leap = probe->step.at_event && fabs(problem->layout.until - now) > 1e-15 * now;
  for (size_t k = next_time - (next_time > 0); may_leap && k <= next_time; k++)
    if (k < problem->ntimes && fabs(problem->times[k] - now) <= COINCIDENT * now)
      tracer->leap = leap_at(tracer->trace, k, probe);
  const size_t steps = ++tracer->steps;
  if (tracer->leap)
    memcpy(tracer->state, look(tracer, probe), tracer->trace->nstate * sizeof(double));
  else if (tracer->gauges && tracer->trace->nstate &&
           (steps % STEPS_PER_LOOK == 0 || steps == 1 || steps == STEPS_PER_LOOK / 4))
    look(tracer, probe);
}

void tracer_begin_mode(Tracer *tracer, Probe *probe, Jump jump) {
  Leap *leap = tracer->leap;
  tracer->leap = NULL;
  if (!leap)
    return;
  const size_t nsignals = problem_count_signals(probe->problem);
  const double *before =
      memcpy(tracer->signals + nsignals, tracer->signals, nsignals * sizeof *before);
  const double *y = look(tracer, probe), *after = tracer->signals;
  for (size_t i = 0; i < nsignals; i++)
    leap->signals[i] += isnan(after[i] - before[i]) ? INFINITY : fabs(after[i] - before[i]);
  for (size_t i = 0; trace_state(tracer->trace, leap->time) && i < tracer->trace->nstate; i++)
    leap->state[i] += fabs(y[i] - tracer->state[i]);
  for (size_t i = 0; i < nsignals; i++)
    leap->impulses[i] += impacts_impulse(probe->problem, &jump, i);
}

// The unknowns are nudged all at once, by uneven amounts, so that their effects hardly cancel.
void tracer_finish(Tracer *tracer, Probe *probe) {
  if (!tracer->gauges)
    return;
  const Layout *layout = &probe->problem->layout;
  const size_t nsignals = problem_count_signals(probe->problem);
  const double *y = look(tracer, probe);
  double *nudged = ARENA_NEW(probe->arena, double, layout->nstate);
  double *signals = tracer->signals + nsignals, *responses = tracer->trace->responses;
  double amplitude = 0;
  for (size_t i = 0; i < tracer->trace->nstate; i++) // A later mode may have more unknowns.
    amplitude = fmax(amplitude, tracer->trace->state_ranges[i] / layout->scale[i]);
  const double nudge = NUDGE * (tracer->trace->amplitude = fmin(amplitude, 1));
  for (uint64_t round = 0; tracer->steps && layout->nstate && round < NUDGES; round++) {
    for (size_t i = 0; i < layout->nstate; i++)
      nudged[i] = isinf(layout->scale[i]) ? y[i]
                                          : y[i] + nudge * layout->scale[i] *
                                                       (2 * hash_unit(hash_random(round, i)) - 1);
    if (probe_suppose(probe, nudged, tracer->needs, signals))
      continue;
    for (size_t i = 0; i < nsignals; i++)
      if (isfinite(signals[i] - tracer->signals[i]))
        responses[i] = fmax(responses[i], fabs(signals[i] - tracer->signals[i]) / NUDGE);
  }
}
