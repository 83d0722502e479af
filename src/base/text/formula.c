// formula = both {"or" both}
// both    = denial {"and" denial}
// denial  = "not" denial | sum {("<" | "<=" | ">" | ">=") sum}       a < b < c is a < b and b < c
// sum     = product {("+" | "-") product}
// product = signed {("*" | "/") signed}
// signed  = ("+" | "-") signed | atom ["^" signed]       so -x^2 is -(x^2), and 2^3^2 is 2^(3^2)
// atom    = number | name | name "(" formula {"," formula} ")" | "(" formula ")"
//
// No word is reserved: each is an operator only where a name could not stand.
#include "base/text/formula_code.h"

#include "base/diagnostics.h"
#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_LENGTH = 10000, MAX_INSTRUCTIONS = 4 * MAX_LENGTH };

static double negate(double x) {
  return -x;
}
// Unlike fmin and fmax, these let no undefined value vanish.
static double least(double a, double b) {
  return a < b || isnan(a) ? a : b;
}
static double greatest(double a, double b) {
  return a > b || isnan(a) ? a : b;
}
static double sign(double x) {
  return isnan(x) ? x : (x > 0) - (x < 0);
}
// Unlike that of fmod, the result has the sign of b, so that a wave goes on through a = 0.
static double modulo(double a, double b) {
  return a - b * floor(a / b);
}
static double power(double a, double b) {
  return isnan(a) || isnan(b) ? NAN : pow(a, b);
}

static const FormulaFunction negation = {"-", GIVES_SAME, .unary = negate};
static const FormulaFunction raising = {"^", GIVES_POWER, .binary = power};
static const FormulaFunction functions[] = {
    {"sin", GIVES_NUMBER, .unary = sin},
    {"cos", GIVES_NUMBER, .unary = cos},
    {"tan", GIVES_NUMBER, .unary = tan},
    {"asin", GIVES_ANGLE, .unary = asin},
    {"acos", GIVES_ANGLE, .unary = acos},
    {"atan", GIVES_ANGLE, .unary = atan},
    {"sinh", GIVES_NUMBER, .unary = sinh},
    {"cosh", GIVES_NUMBER, .unary = cosh},
    {"tanh", GIVES_NUMBER, .unary = tanh},
    {"exp", GIVES_NUMBER, .unary = exp},
    {"log", GIVES_NUMBER, .unary = log},
    {"log10", GIVES_NUMBER, .unary = log10},
    {"sqrt", GIVES_ROOT, .unary = sqrt},
    {"abs", GIVES_SAME, .unary = fabs},
    {"floor", GIVES_SAME, .unary = floor},
    {"sign", GIVES_NUMBER, .unary = sign},
    {"mod", GIVES_SAME, .binary = modulo},
    {"atan2", GIVES_ANGLE, .binary = atan2},
    {"min", GIVES_SAME, .binary = least, .takes_more = true},
    {"max", GIVES_SAME, .binary = greatest, .takes_more = true},
    {"hypot", GIVES_SAME, .binary = hypot, .takes_more = true},
    {.name = "if"},
    {0}};

typedef struct {
  const char *at;
  int depth;
  Formula *formula;
  Arena *arena;
  Error *err;
} Parser;

size_t formula_name_length(const char *text) {
  size_t length = 0;
  while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
         (length && isdigit((unsigned char)text[length])))
    length++;
  return length;
}

static char peek(Parser *p) {
  p->at += strspn(p->at, " \t\n");
  return *p->at;
}

static int emit(Parser *p, Instruction instruction) {
  *ARENA_PUSH(p->arena, p->formula->code, p->formula->length) = instruction;
  return 0;
}

static int expected(Parser *p, const char *what) {
  if (!peek(p))
    return error_set(p->err, "the formula ends where %s is expected", what);
  if (*p->at == '*' && p->at > p->formula->text && p->at[-1] == '*')
    return error_set(p->err, "write ^ for a power, not **");
  if (strchr("&|!", *p->at) && p->at[1] != '=')
    return error_set(p->err, "write the words and, or and not in place of &, | and !");
  if (strchr("=!", *p->at))
    return error_set(p->err,
                     "the comparisons are <, <=, > and >=; for equality write abs(a - b) < 1e-9");
  return error_set(p->err, "expected %s before '%.20s'", what, p->at);
}

static int close_bracket(Parser *p) {
  if (peek(p) != ')')
    return expected(p, "')'");
  p->at++;
  return 0;
}

static int read_either(Parser *p);

static int read_call(Parser *p, const char *name, const char *start) {
  Suggestion suggestion = {.wrong = name};
  size_t f = 0, count = 0;
  for (; functions[f].name && strcmp(functions[f].name, name) != 0; f++)
    suggestion_offer(&suggestion, functions[f].name);
  if (!functions[f].name) {
    p->at = start;
    return error_set(p->err, "there is no function '%s'%s", name, suggestion_hint(&suggestion));
  }
  const FormulaFunction *function = &functions[f];
  const size_t needed = function->unary ? 1 : function->binary ? 2 : 3;
  do {
    p->at++; // the bracket or a comma
    if (read_either(p))
      return -1;
    if (++count >= needed)
      emit(p, (Instruction){needed == 1   ? OP_UNARY
                            : needed == 2 ? OP_BINARY
                                          : OP_IF,
                            .function = function});
  } while (peek(p) == ',');
  if (close_bracket(p))
    return -1;
  if (count == needed || (count > needed && function->takes_more))
    return 0;
  p->at = start;
  static const char *const counts[] = {"one argument", "two arguments", "three arguments"};
  return error_set(p->err, "%s takes %s, not %zu", name, counts[needed - 1], count);
}

static int read_name(Parser *p) {
  Formula *formula = p->formula;
  const char *start = p->at, *name = arena_text(p->arena, start, formula_name_length(start));
  p->at += strlen(name);
  if (peek(p) == '(')
    return read_call(p, name, start);
  if (strcmp(name, "pi") == 0)
    return emit(p, (Instruction){OP_CONSTANT, .constant = M_PI});
  size_t index = 0;
  while (index < formula->nnames && strcmp(formula->names[index].name, name) != 0)
    index++;
  if (index == formula->nnames)
    *ARENA_PUSH(p->arena, formula->names, formula->nnames) =
        (FormulaName){name, (size_t)(start - formula->text), 0};
  return emit(p, (Instruction){OP_NAME, .name = index});
}

static int read_atom(Parser *p) {
  if (peek(p) == '(') {
    p->at++;
    return read_either(p) || close_bracket(p) ? -1 : 0;
  }
  if (formula_name_length(p->at))
    return read_name(p);
  size_t length = strspn(p->at, "0123456789.");
  if (!length)
    return expected(p, "a number, a name or '('");
  if (p->at[length] == 'e' || p->at[length] == 'E') {
    length += p->at[length + 1] == '-' || p->at[length + 1] == '+' ? 2 : 1;
    length += strspn(p->at + length, "0123456789");
  }
  const char *text = arena_text(p->arena, p->at, length);
  Instruction number = {.opcode = OP_CONSTANT};
  if (!number_parse(text, &number.constant))
    return error_set(p->err, "'%s' is not a number", text);
  p->at += length;
  return emit(p, number);
}

static int go_deeper(Parser *p) {
  return ++p->depth > FORMULA_MAX_DEPTH
             ? error_set(p->err, "the formula is nested more than %d deep", FORMULA_MAX_DEPTH)
             : 0;
}

static int read_signed(Parser *p) {
  if (go_deeper(p))
    return -1;
  const char sign = peek(p);
  if (sign == '+' || sign == '-') {
    p->at++;
    if (read_signed(p))
      return -1;
    if (sign == '-')
      emit(p, (Instruction){OP_UNARY, .function = &negation});
  } else if (read_atom(p)) {
    return -1;
  } else if (peek(p) == '^') {
    p->at++;
    if (read_signed(p))
      return -1;
    emit(p, (Instruction){OP_BINARY, .function = &raising});
  }
  p->depth--;
  return 0;
}

// Moves past the symbol or the whole word, if that comes next.
static bool take(Parser *p, const char *token) {
  const size_t length = strlen(token);
  if (peek(p) != *token || strncmp(p->at, token, length) != 0 ||
      formula_name_length(p->at) > length)
    return false;
  p->at += length;
  return true;
}

typedef struct {
  const char *token;
  Opcode opcode;
} InfixToken;

// The list ends with a NULL token. Returns NULL if none of them comes next.
static const InfixToken *take_any(Parser *p, const InfixToken *operators) {
  for (; operators->token; operators++)
    if (take(p, operators->token))
      return operators;
  return NULL;
}

static int read_chain(Parser *p, const InfixToken *operators, int (*read_operand)(Parser *)) {
  if (read_operand(p))
    return -1;
  for (const InfixToken *o; (o = take_any(p, operators));) {
    if (read_operand(p))
      return -1;
    emit(p, (Instruction){.opcode = o->opcode});
  }
  return 0;
}

static int read_product(Parser *p) {
  return read_chain(p, (InfixToken[]){{"*", OP_MULTIPLY}, {"/", OP_DIVIDE}, {0}}, read_signed);
}
static int read_sum(Parser *p) {
  return read_chain(p, (InfixToken[]){{"+", OP_ADD}, {"-", OP_SUBTRACT}, {0}}, read_product);
}

static int read_comparisons(Parser *p) {
  static const InfixToken operators[] = {
      {"<=", OP_AT_MOST}, {"<", OP_LESS}, {">=", OP_AT_LEAST}, {">", OP_GREATER}, {0}};
  if (read_sum(p))
    return -1;
  size_t first = 0, end = 0; // The code of the operand that two comparisons share.
  for (const InfixToken *o; (o = take_any(p, operators));) {
    const bool is_chained = end > 0;
    if (p->formula->length > MAX_INSTRUCTIONS)
      return error_set(p->err, "the formula has too many chains of comparisons within each other");
    for (size_t i = first; i < end; i++)
      emit(p, p->formula->code[i]);
    first = p->formula->length;
    if (read_sum(p))
      return -1;
    end = p->formula->length;
    emit(p, (Instruction){.opcode = o->opcode});
    if (is_chained)
      emit(p, (Instruction){.opcode = OP_AND});
  }
  return 0;
}

// Where no operand follows it, `not` is the name of a variable.
static int read_denial(Parser *p) {
  Parser ahead = *p;
  if (!take(&ahead, "not") || take(&ahead, "and") || take(&ahead, "or") ||
      !(isalnum((unsigned char)peek(&ahead)) || strspn(ahead.at, "_.(")))
    return read_comparisons(p);
  p->at = ahead.at;
  if (go_deeper(p) || read_denial(p))
    return -1;
  p->depth--;
  return emit(p, (Instruction){.opcode = OP_NOT});
}

static int read_both(Parser *p) {
  return read_chain(p, (InfixToken[]){{"and", OP_AND}, {0}}, read_denial);
}
static int read_either(Parser *p) {
  return read_chain(p, (InfixToken[]){{"or", OP_OR}, {0}}, read_both);
}

int formula_parse(const char *text, Arena *arena, Formula *formula, size_t *offset, Error *err) {
  *formula = (Formula){.text = text};
  Parser p = {text, 0, formula, arena, err};
  int status = strlen(text) > MAX_LENGTH
                   ? error_set(err, "the formula is longer than %d characters", MAX_LENGTH)
                   : read_either(&p);
  if (!status && peek(&p))
    status = expected(&p, "an operator");
  *offset = (size_t)(p.at - text);
  return status;
}

// Where the code of the term that ends before `end` begins.
static size_t term_start(const Formula *formula, size_t end) {
  for (size_t missing = 1; missing; missing--)
    missing += count_operands(formula->code[--end].opcode);
  return end;
}

static bool term_is_condition(const Formula *formula, size_t end, HoldsCondition *holds_condition,
                              const void *context) {
  const Instruction *last = &formula->code[end - 1];
  switch (last->opcode) {
  case OP_CONSTANT:
    return formula->length > 1 && (last->constant == 0 || last->constant == 1);
  case OP_NAME:
    return holds_condition(context, formula->names[last->name].slot);
  case OP_IF:
    return term_is_condition(formula, end - 1, holds_condition, context) &&
           term_is_condition(formula, term_start(formula, end - 1), holds_condition, context);
  default:
    return last->opcode == OP_NOT || last->opcode >= OP_LESS;
  }
}

bool formula_is_condition(const Formula *formula, HoldsCondition *holds_condition,
                          const void *context) {
  return formula->length && term_is_condition(formula, formula->length, holds_condition, context);
}
