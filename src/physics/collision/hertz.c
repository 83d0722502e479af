#include "physics/collision/hertz.h"

#include "physics/collision/pair.h"

// A more slender ellipse would be longer than the bodies, so the ratio of the curvatures ends here.
#define GREATEST_RATIO 400.0
enum { NODES = 200, ROUNDS = 40 };

// Johnson, Contact Mechanics (1985), section 4.2. For an ellipse whose axes have the ratio k < 1,
//
//   greatest / least = C / (k^2 S),    R = (pi / (2 k K))^2 2 E / (K (least + greatest)),
//
// where C and S are the integrals of cos^2 t / d and sin^2 t / d over a quarter turn, with
// d^2 = cos^2 t + k^2 sin^2 t. The complete elliptic integrals are K = C + S and E = C + k^2 S.
double hertz_radius(double least, double greatest) {
  least = fmax(least, greatest / GREATEST_RATIO);
  double sines[NODES], k = pow(least / greatest, 2 / M_PI), C = 0, S = 0;
  for (int i = 0; i < NODES; i++)
    sines[i] = pow(sin(M_PI_2 * (i + 0.5) / NODES), 2);
  for (int round = 0; round < ROUNDS; round++) {
    C = S = 0;
    for (int i = 0; i < NODES; i++) {
      const double share = M_PI_2 / NODES / sqrt(1 - (1 - k * k) * sines[i]);
      C += (1 - sines[i]) * share;
      S += sines[i] * share;
    }
    const double change = pow(C * least / (k * k * S * greatest), 2 / M_PI);
    if (fabs(change - 1) < 1e-13)
      break;
    k *= change;
  }
  const double K = C + S, E = C + k * k * S;
  return pow(M_PI_2 / (k * K), 2) * 2 * E / (K * (least + greatest));
}

static double ball_curvature(const CollisionShape *shape) {
  return shape->kind <= SHAPE_CAPSULE ? 1 / shape->radius : 0;
}

static double mean_curvature(const CollisionShape *shape) {
  return shape->volume > 0 ? 1 / cbrt(shape->volume * 3 / (4 * M_PI)) : 0;
}

double shapes_hertz_radius(const CollisionShape *first, const CollisionShape *second) {
  const double balls = ball_curvature(first) + ball_curvature(second);
  return 1 / (balls > 0 ? balls : mean_curvature(first) + mean_curvature(second));
}
