// A point that moves at unit speed, and from t = 1 has a second one at rest beside it.
#include "engine/case/frames.h"
#include "support/check.h"

static void start(void *self, double *y) {
  (void)self;
  y[0] = 0;
}

static Objection step(void *self, double t, double h, double *y, Stride *stride) {
  (void)self, (void)t;
  stride->kinked = false;
  y[0] += h;
  return NULL;
}

static Jump jump(void *self, double t, double elapsed, double *y) {
  (void)elapsed;
  Layout *layout = self;
  layout->until = t == 0;
  if (t > 0)
    y[layout->nstate++] = 7;
  return (Jump){0};
}

static size_t count_nodes(void *self) {
  return ((Layout *)self)->nstate;
}

static void place_nodes(void *self, double t, const double *y, double *positions) {
  (void)t;
  for (size_t i = 0; i < 3 * count_nodes(self); i++)
    positions[i] = y[i / 3];
}

static Objection observe_nodes(void *self, double t, const double *y, double *const *values) {
  for (size_t i = 0; i < count_nodes(self); i++)
    values[0][i] = -y[i];
  return t > 2.5 ? "too late" : NULL;
}

static void date_triangles(void *self, double *starts, double *ends) {
  (void)self, (void)ends;
  starts[0] = 1;
}

TEST(nodes_are_missing_before_they_exist_and_after_a_failure) {
  const Model model = {.start = start,
                       .stepped.step = step,
                       .jump = jump,
                       .place_nodes = place_nodes,
                       .count_nodes = count_nodes,
                       .node_fields = (const NodeField[]){{"node_depth", SCALAR, "m", ""}, {0}},
                       .observe_nodes = observe_nodes,
                       .date_triangles = date_triangles};
  Problem problem = {
      &model,
      &problem.layout,
      {.nstate = 1, .max_state = 2, .scale = (const double[]){1, 1}, .form = FORM_STEPPED},
      {.rtol = 1e-9, .max_steps = 100, .timeout = INFINITY},
      (const double[]){0.5, 1, 2, 3},
      4,
      .keeps_frames = true};
  Arena arena = {0};
  const Solution solution = solve(&problem, &arena);
  assert_int_equal(solution.status, GAMBOL_STATUS_SOLVER_FAILED);

  const double wanted[] = {.5,  .5,  .5, NAN, NAN,     NAN, 1,   1,   1,   7,   7,   7, // positions
                           2,   2,   2,  7,   7,       7,   NAN, NAN, NAN, NAN, NAN, NAN, //
                           -.5, NAN, -1, -7,  -2,      -7,  NAN, NAN, // the field
                           0,   1,   1,  1,   INFINITY};              // the triangle and its times
  enum { COUNT = sizeof wanted / sizeof *wanted };
  Fields fields = {0};
  const Study study = {.model = &model};
  frames_declare(&study, &fields, &arena);
  assert_int_equal(fields_length(fields, 4, &(Record){.nnodes = 2, .ntriangles = 1}), COUNT);
  double got[COUNT];
  const Frame frame = {2, 1, (const int[][3]){{0, 1, 1}}};
  frames_write(&study, &(Attempt){.problem = problem, .solution = solution}, &frame, got);
  for (size_t i = 0; i < COUNT; i++)
    assert_true(isnan(wanted[i]) ? isnan(got[i])
                                 : got[i] == wanted[i] || fabs(got[i] - wanted[i]) < 1e-12);
  arena_free(&arena);
}

RUN_TESTS(cmocka_unit_test(nodes_are_missing_before_they_exist_and_after_a_failure))
