// The integrators of the mesh form: CVODE's BDF with the model's own linear solver, and the
// model's own explicit steps. Both give the model a veto, since error control alone lets one thin
// sheet step through another and reports success.
#include "solver/integrate/stepper.h"

#include <cvode/cvode.h>
#include <math.h>

enum { MAX_ORDER = 2 };  // higher orders are unstable on lightly damped springs
#define ROUNDING 1e-14   // Of the whole time. A step that ends this near to the end has reached it.
#define LEAST_GROWTH 1.2 // that is worth a change of step
// CVODE would take a small residual for its own solution, which stiff springs turn into force.
#define NEVER_NEGLIGIBLE 1e-100

static void commit(Stepper *s) {
  s->from = s->t;
  N_VScale(1, s->y_vector, s->at_from);
  s->model->mesh.commit(s->self, s->origin + s->t, s->y);
}

// An event may cut the step short, and then overwrites t and y.
static void keep_end(Stepper *s) {
  s->to = s->t;
  N_VScale(1, s->y_vector, s->at_to);
}

static int go_straight(Stepper *s, double t, N_Vector y) {
  N_VLinearSum(1, s->at_to, -1, s->at_from, y);
  N_VLinearSum(1, s->at_from, (t - s->from) / (s->to - s->from), y, y);
  return 0;
}

static int interpolate_straight(Stepper *s, double t) {
  return go_straight(s, t, s->between_vector);
}

static int judge(Stepper *s, Objection objection, N_Vector values) {
  return stepper_judge(s, objection, (double[]){objection ? 0 : N_VWrmsNorm(values, s->weights)},
                       1);
}

static int rate(double t, N_Vector y, N_Vector ydot, void *stepper) {
  Stepper *s = stepper;
  return judge(s, s->model->mesh.rate(s->self, s->origin + t, vector_data(y), vector_data(ydot)),
               ydot);
}

// The model may have widened its scales, all by one factor.
static int weights(UNUSED N_Vector y, N_Vector weights, void *stepper) {
  const Stepper *s = stepper;
  const double factor = 1 / (vector_data(s->weights)[0] * s->options->rtol * s->layout->scale[0]);
  N_VScale(factor, s->weights, weights);
  return 0;
}

// As a projection that corrects nothing: it sees the converged state, which the rates never do.
static int veto(double t, N_Vector y, N_Vector correction, UNUSED double tolerance,
                UNUSED N_Vector error, void *stepper) {
  Stepper *s = stepper;
  N_VConst(0, correction);
  return stepper_judge(s, s->model->mesh.veto(s->self, s->origin + t, vector_data(y)), NULL, 0);
}

static SUNLinearSolver_Type solver_type(UNUSED SUNLinearSolver solver) {
  return SUNLINEARSOLVER_MATRIX_EMBEDDED;
}

static int solve_linear(SUNLinearSolver solver, UNUSED SUNMatrix matrix, N_Vector x, N_Vector b,
                        UNUSED double tolerance) {
  Stepper *s = solver->content;
  double gamma;
  CVodeGetCurrentGamma(s->memory, &gamma);
  const Objection objection =
      s->model->mesh.solve_linear(s->self, gamma, vector_data(b), vector_data(x));
  return stepper_judge(s, objection, NULL, 0) ? SUNLS_CONV_FAIL : 0;
}

static int open_bdf(Stepper *s) {
  if (!s->solver && (s->solver = SUNLinSolNewEmpty(s->context))) {
    s->solver->content = s;
    s->solver->ops->gettype = solver_type;
    s->solver->ops->solve = solve_linear;
  }
  void *cvode = s->memory = CVodeCreate(CV_BDF, s->context);
  return !s->solver || !cvode || SILENCE(CVode, cvode, s->context) ||
         CVodeSetMaxOrd(cvode, MAX_ORDER) || CVodeInit(cvode, rate, s->t, s->y_vector) ||
         CVodeSetUserData(cvode, s) || CVodeWFtolerances(cvode, weights) ||
         CVodeSetLinearSolver(cvode, s->solver, NULL) || CVodeSetStopTime(cvode, s->end) ||
         CVodeSetEpsLin(cvode, NEVER_NEGLIGIBLE) || CVodeSetProjFn(cvode, veto) ||
         CVodeSetProjErrEst(cvode, SUNFALSE) ||
         CVodeSetMaxNumProjFails(cvode, MAX_FAILURES_PER_STEP) ||
         CVodeSetMaxConvFails(cvode, MAX_FAILURES_PER_STEP) ||
         CVodeSetEtaFixedStepBounds(cvode, 0, LEAST_GROWTH) ||
         CVodeSetMaxErrTestFails(cvode, MAX_FAILURES_PER_STEP) || CVodeSetMaxHnilWarns(cvode, -1);
}

static int step_bdf(Stepper *s) {
  commit(s);
  double planned;
  if (s->driving.drives.count && (CVodeGetCurrentStep(s->memory, &planned) ||
                                  CVodeSetStopTime(s->memory, stepper_stop_time(s, planned))))
    return CV_ILL_INPUT;
  const int flag = CVode(s->memory, s->end, s->y_vector, &s->t, CV_ONE_STEP);
  keep_end(s);
  return flag;
}

// Only the straight way through the step is known to be clear.
static int interpolate_bdf(Stepper *s, double t) {
  if (CVodeGetDky(s->memory, t, 0, s->between_vector))
    return -1;
  return s->model->mesh.veto(s->self, s->origin + t, s->between) ? interpolate_straight(s, t) : 0;
}

const Integrator large_integrator = {step_bdf,        interpolate_bdf, open_bdf,
                                     CVodeSetMaxStep, CVodeFree,       NULL};

static int step_march(Stepper *s) {
  const bool overshoots = s->layout->has_whole_steps && s->end == s->last_time - s->origin;
  const double rest = overshoots ? INFINITY : s->end - s->t;
  double h = fmin(rest, s->longest_step);
  commit(s);
  if (judge(s, s->model->mesh.march(s->self, s->origin + s->t, &h, s->y), s->y_vector))
    return -1;
  s->t = h == rest || fabs(s->t + h - s->end) <= ROUNDING * s->last_time ? s->end : s->t + h;
  keep_end(s);
  return s->t > s->end ? go_straight(s, s->t = s->end, s->y_vector) : 0;
}

const Integrator march_integrator = {.step = step_march, .interpolate = interpolate_straight};
