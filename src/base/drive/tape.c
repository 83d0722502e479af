#include "base/drive/tape.h"

#include "base/text/formula_code.h"

#include <string.h>

enum { ZERO, ONE }; // Every tape starts with these numbers.

// A function is an operation of the tape, or else a formula of its arguments a and b. `slope` is an
// operation's derivative by its argument a, in which b is its own value.
typedef struct {
  const char *name;
  TermKind kind;
  const char *slope, *meaning;
} TapeFunction;

static const TapeFunction functions[] = {
    {"sin", TERM_SIN, .slope = "cos(a)"},
    {"exp", TERM_EXP, .slope = "b"},
    {"log", TERM_LOG, .slope = "1 / a"},
    {"sqrt", TERM_SQRT, .slope = "0.5 / b"},
    {"tanh", TERM_TANH, .slope = "1 - b^2"},
    {"atan", TERM_ATAN, .slope = "1 / (1 + a^2)"},
    {"asin", TERM_ASIN, .slope = "1 / sqrt(1 - a^2)"},
    {"-", .meaning = "0 - a"},
    {"tan", .meaning = "sin(a) / cos(a)"},
    {"acos", .meaning = "pi / 2 - asin(a)"},
    {"sinh", .meaning = "tanh(a) * cosh(a)"},
    {"cosh", .meaning = "(exp(a) + exp(-a)) / 2"},
    {"log10", .meaning = "log(a) / log(10)"},
    {"abs", .meaning = "if(a < 0, -a, a)"},
    {"min", .meaning = "if(a < b, a, b)"},
    {"max", .meaning = "if(a > b, a, b)"},
    {"sign", .meaning = "(a > 0) - (a < 0)"},
    {"mod", .meaning = "a - b * floor(a / b)"},
    {"hypot", .meaning = "sqrt(a^2 + b^2)"},
    {"atan2", .meaning = "if(b^2 > a^2, atan(a / b) + if(b > 0, 0, if(a < 0, -pi, pi)),"
                         "if(a > 0, pi / 2 - atan(b / a), if(a < 0, -pi / 2 - atan(b / a), 0)))"},
    {0}};

static bool are_alike(const TapeOperation *a, const TapeOperation *b) {
  return a->kind == b->kind && memcmp(a->in, b->in, sizeof a->in) == 0 && a->index == b->index &&
         a->number == b->number && a->curve == b->curve;
}

static Term append(Tape *tape, TapeOperation o) {
  for (Term term = 0; term < tape->count; term++)
    if (are_alike(&tape->terms[term], &o))
      return term;
  if ((tape->is_full |= tape->count >= MAX_TERMS))
    return ZERO;
  o.is_stepwise = !o.follows;
  for (int k = 0; tape->count && k < 3; k++) {
    o.follows |= tape->terms[o.in[k]].follows;
    o.is_stepwise &=
        tape->terms[o.in[k]].is_stepwise || o.kind == TERM_SWITCH || o.kind == TERM_FLOOR;
  }
  o.rate = o.is_stepwise ? ZERO : NO_TERM;
  tape->terms = arena_grow(tape->arena, tape->terms, (size_t)tape->count, sizeof o);
  tape->terms[tape->count] = o;
  return tape->count++;
}

static Term operate(Tape *tape, TermKind kind, Term a, Term b) {
  return append(tape, (TapeOperation){kind, .in = {a, b}});
}

Tape tape_create(Arena *arena) {
  Tape tape = {.arena = arena};
  tape_number(&tape, 0);
  tape_number(&tape, 1);
  return tape;
}

Term tape_number(Tape *tape, double number) {
  return append(tape, (TapeOperation){TERM_NUMBER, .number = number});
}
Term tape_slot(Tape *tape, size_t slot) {
  return append(tape, (TapeOperation){TERM_SLOT, .index = slot});
}
Term tape_time(Tape *tape) {
  return append(tape, (TapeOperation){TERM_TIME, .follows = FOLLOWS_TIME});
}
Term tape_state(Tape *tape, size_t index) {
  return append(tape, (TapeOperation){TERM_STATE, .follows = FOLLOWS_MOTION, .index = index});
}
Term tape_curve(Tape *tape, const Curve *curve) {
  return append(tape, (TapeOperation){TERM_CURVE, .follows = FOLLOWS_TIME, .curve = curve});
}

static Term add(Tape *tape, Term a, Term b) {
  return a == ZERO ? b : b == ZERO ? a : operate(tape, TERM_ADD, a, b);
}
static Term subtract(Tape *tape, Term a, Term b) {
  return b == ZERO ? a : a == b ? ZERO : operate(tape, TERM_SUBTRACT, a, b);
}
static Term multiply(Tape *tape, Term a, Term b) {
  if (a == ZERO || b == ZERO || a == ONE || b == ONE)
    return a == ZERO || b == ONE ? a : b;
  return a == b ? operate(tape, TERM_SQUARE, a, ZERO) : operate(tape, TERM_MULTIPLY, a, b);
}
static Term choose(Tape *tape, Term condition, Term yes, Term no) {
  return yes == no ? yes : append(tape, (TapeOperation){TERM_SELECT, .in = {condition, yes, no}});
}
static Term exceeds(Tape *tape, Term a, Term b) {
  return operate(tape, TERM_SWITCH, subtract(tape, a, b), ZERO);
}

// A stepwise term that is 0 just where this one is.
static Term condition_of(Tape *tape, Term a) {
  return tape->terms[a].is_stepwise ? a : add(tape, exceeds(tape, a, ZERO), exceeds(tape, ZERO, a));
}

static Term sine(Tape *tape, Term angle) {
  const Term sin = operate(tape, TERM_SIN, angle, ZERO);
  operate(tape, TERM_COS, sin, ZERO);
  return tape->is_full ? ZERO : sin;
}

// Small whole powers are products, which are quick and have no trouble at 0.
static Term power(Tape *tape, Term base, Term exponent) {
  const TapeOperation *o = &tape->terms[exponent];
  const double n = o->kind == TERM_NUMBER ? o->number : NAN;
  if (n != 1 && n != 2 && n != 3 && n != 4)
    return operate(tape, TERM_POWER, base, exponent);
  const Term square = n > 1 ? multiply(tape, base, base) : base;
  return n > 2 ? multiply(tape, square, n == 3 ? base : square) : square;
}

// Writes a formula of a and b.
static Term expand(Tape *tape, const char *text, Term a, Term b) {
  SCOPED Arena scratch = {0};
  Formula formula;
  formula_parse(text, &scratch, &formula, &(size_t){0}, &(Error){""});
  const bool starts_with_a = *formula.names->name == 'a';
  return tape_formula(tape, &formula, (Term[]){starts_with_a ? a : b, starts_with_a ? b : a});
}

static Term call(Tape *tape, const char *name, Term a, Term b) {
  if (strcmp(name, "^") == 0)
    return power(tape, a, b);
  if (strcmp(name, "sin") == 0 || strcmp(name, "cos") == 0)
    return sine(tape, a) + (*name == 'c');
  if (strcmp(name, "floor") == 0)
    return expand(tape, "b + (a >= b + 1) - (a < b)", a, operate(tape, TERM_FLOOR, a, ZERO));
  const TapeFunction *f = functions;
  while (strcmp(f->name, name) != 0)
    f++;
  return f->meaning ? expand(tape, f->meaning, a, b) : operate(tape, f->kind, a, ZERO);
}

static Term translate(Tape *tape, const Instruction *i, const Term *x) {
  switch (i->opcode) {
  case OP_UNARY:
  case OP_BINARY:
    return call(tape, i->function->name, x[0], i->opcode == OP_BINARY ? x[1] : ZERO);
  case OP_ADD:
    return add(tape, x[0], x[1]);
  case OP_SUBTRACT:
    return subtract(tape, x[0], x[1]);
  case OP_MULTIPLY:
    return multiply(tape, x[0], x[1]);
  case OP_DIVIDE:
    return operate(tape, TERM_DIVIDE, x[0], x[1]);
  case OP_LESS:
    return exceeds(tape, x[1], x[0]);
  case OP_GREATER:
    return exceeds(tape, x[0], x[1]);
  case OP_AT_MOST:
    return subtract(tape, ONE, exceeds(tape, x[0], x[1]));
  case OP_AT_LEAST:
    return subtract(tape, ONE, exceeds(tape, x[1], x[0]));
  case OP_NOT:
    return choose(tape, condition_of(tape, x[0]), ZERO, ONE);
  case OP_AND:
  case OP_OR: {
    const Term first = condition_of(tape, x[0]);
    const Term second = choose(tape, condition_of(tape, x[1]), ONE, ZERO);
    return i->opcode == OP_AND ? choose(tape, first, second, ZERO)
                               : choose(tape, first, ONE, second);
  }
  default:
    return choose(tape, condition_of(tape, x[0]), x[1], x[2]);
  }
}

Term tape_formula(Tape *tape, const Formula *formula, const Term *names) {
  Term stack[FORMULA_STACK_SIZE] = {0}, *top = stack;
  for (const Instruction *i = formula->code; i < formula->code + formula->length; i++, top++) {
    top -= count_operands(i->opcode);
    *top = i->opcode == OP_CONSTANT ? tape_number(tape, i->constant)
           : i->opcode == OP_NAME   ? names[i->name]
                                    : translate(tape, i, top);
  }
  return stack[0];
}

// The derivative of a term by its first or second operand.
static Term slope(Tape *tape, Term term, int operand) {
  const TapeOperation o = tape->terms[term];
  const Term a = o.in[0], b = o.in[1];
  switch (o.kind) {
  case TERM_ADD:
    return ONE;
  case TERM_SUBTRACT:
    return operand ? tape_number(tape, -1) : ONE;
  case TERM_MULTIPLY:
    return operand ? a : b;
  case TERM_DIVIDE:
    return expand(tape, operand ? "-a / b" : "1 / b", term, b);
  case TERM_SQUARE:
    return add(tape, a, a);
  case TERM_POWER: // A constant exponent may be 0, and the base too.
    return operand                      ? expand(tape, "log(a) * b", a, term)
           : tape->terms[b].is_stepwise ? expand(tape, "if(b, b * a^(b - 1), 0)", a, b)
                                        : expand(tape, "b * a^(b - 1)", a, b);
  default: {
    const TapeFunction *f = functions;
    while (f->kind != o.kind)
      f++;
    return expand(tape, f->slope, a, term);
  }
  }
}

static Term differentiate(Tape *tape, Term term) {
  TapeOperation o = tape->terms[term];
  switch (o.kind) {
  case TERM_TIME:
    return ONE;
  case TERM_STATE:
    return ZERO;
  case TERM_CURVE:
    o.index++;
    return append(tape, o);
  case TERM_COS:
    return multiply(tape, o.in[0],
                    subtract(tape, ZERO, tape_rate(tape, tape->terms[o.in[0]].in[0])));
  case TERM_SELECT: {
    const Term yes = tape_rate(tape, o.in[1]);
    return choose(tape, o.in[0], yes, tape_rate(tape, o.in[2]));
  }
  default: {
    Term sum = ZERO;
    for (int k = 0; k < 2; k++) {
      const Term inner = tape_rate(tape, o.in[k]);
      if (inner != ZERO)
        sum = add(tape, sum, multiply(tape, slope(tape, term, k), inner));
    }
    return sum;
  }
  }
}

Term tape_rate(Tape *tape, Term term) {
  if (tape->terms[term].rate == NO_TERM) {
    const Term rate = differentiate(tape, term); // This may move the terms.
    tape->terms[term].rate = rate;
  }
  return tape->terms[term].rate;
}
