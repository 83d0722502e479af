#include "solver/probe.h"

#include "solver/integrate/driving.h"

#include <string.h>

const ProbeRule gauss_three = {
    3, {0.11270166537925831, 0.5, 0.88729833462074169}, {5.0 / 18, 8.0 / 18, 5.0 / 18}};
const ProbeRule gauss_four = {
    4,
    {0.069431844202973712, 0.33000947820757187, 0.66999052179242813, 0.93056815579702629},
    {0.17392742256872693, 0.32607257743127307, 0.32607257743127307, 0.17392742256872693}};

enum { AT_FROM, AT_END, BETWEEN, RATES, SLOTS };

static double *slot(const Probe *probe, size_t which) {
  return probe->integrals + which * probe->problem->model->nintegrals;
}

static void note(Probe *probe, Objection objection) {
  if (!probe->objection)
    probe->objection = objection;
}

Probe probe_create(const Problem *problem, unsigned needs, Arena *arena) {
  return (Probe){.problem = problem,
                 .arena = arena,
                 .integrates = needs & NEEDS_INTEGRALS,
                 .integrals = ARENA_NEW(arena, double, SLOTS * problem->model->nintegrals),
                 .signals = ARENA_NEW(arena, double, problem_count_signals(problem))};
}

// Carries the model's integrals from the start of the step to t, by Gauss's rule.
static const double *integrate_to(Probe *probe, double t, double *sums) {
  const Model *model = probe->problem->model;
  const double span = t - probe->from;
  double *rates = slot(probe, RATES);
  memcpy(sums, slot(probe, AT_FROM), model->nintegrals * sizeof *sums);
  const ProbeRule *rule = probe_rule(probe);
  for (int p = 0; p < rule->count; p++) {
    double at = probe->from + rule->points[p] * span;
    note(probe, model->integrands(probe->problem->self, probe->step.origin + at,
                                  probe_state(probe, at), rates));
    for (size_t i = 0; i < model->nintegrals; i++)
      sums[i] += rule->weights[p] * span * rates[i];
  }
  return sums;
}

void probe_advance(Probe *probe, StepView step) {
  probe->from = probe->step.t;
  probe->step = step;
  if (!probe->integrates)
    return;
  memcpy(slot(probe, AT_FROM), slot(probe, AT_END),
         probe->problem->model->nintegrals * sizeof(double));
  integrate_to(probe, step.t, slot(probe, AT_END));
}

static Objection observe(const Problem *problem, double t, const double *y, const double *integrals,
                         unsigned needs, double *signals) {
  const Model *model = problem->model;
  const Outputs *outputs = &problem->outputs;
  Objection objection = model->observe(problem->self, t, y, integrals, needs, signals);
  for (size_t i = 0; needs & NEEDS_DRIVES && i < problem->drives.ngauges; i++) {
    const DriveGauge gauge = problem->drives.gauges[i];
    const DriveState state = driving_sense(model, problem->self, gauge.drive, t, y);
    drive_value(gauge.drive, t, &state, &signals[gauge.signal]);
  }
  if (!(needs & NEEDS_ITEMS))
    return objection;
  memset(signals + model->nsignals, 0, outputs->nitem_signals * sizeof *signals);
  for (const ItemBlock *b = outputs->blocks; !objection && b < outputs->blocks + outputs->nblocks;
       b++)
    objection = model->observe_item(problem->self, t, y, b->item->kind, b->item->index, needs,
                                    signals + b->first);
  return objection;
}

Objection probe_suppose(const Probe *probe, const double *y, unsigned needs, double *signals) {
  return observe(probe->problem, probe->step.origin + probe->step.t, y, slot(probe, AT_END), needs,
                 signals);
}

const double *probe_signals(Probe *probe, double t, unsigned needs) {
  const Problem *problem = probe->problem;
  const double *integrals = slot(probe, AT_END);
  if (needs & NEEDS_INTEGRALS && t != probe->step.t)
    integrals = integrate_to(probe, t, slot(probe, BETWEEN));
  note(probe, observe(problem, probe->step.origin + t, probe_state(probe, t), integrals, needs,
                      probe->signals));
  return probe->signals;
}
