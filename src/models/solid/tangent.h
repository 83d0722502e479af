// The stiffness K and the damping C of the elements. They are applied without being assembled.
#pragma once

#include "models/solid/elements.h"

// Takes them at `nodes->now`. Points count as flowing where `reached` is ahead of what is
// committed.
void tangent_find_slopes(Elements *elements, const BatchHistory *reached);
// The slots of (of_stiffness K + of_damping C) x, where x has `stride` vectors per node.
const Lanes *tangent_apply(Elements *elements, double of_stiffness, double of_damping,
                           const Vec3 *x, size_t stride);

// For an Interior.
void tangent_prepare_blocks(void *elements, const Linearisation *chosen);
void tangent_linearise(void *elements, const Share *share, const Linearisation *chosen);
void tangent_prepare_product(void *elements, const Vec3 *x);
void tangent_multiply(void *elements, const Share *share, const Vec3 *x, Vec3 *sum);

// Error control sees the nodes alone, which may be driven. So this is the longest step, from the
// latest evaluation, in which the stresses that may flow turn by `angle` on their yield surfaces,
// as a mean by volume.
double tangent_longest_step(const Elements *elements, double angle);

// Gives each element's part of the matrix that was last prepared, a block for two nodes at a time.
typedef void BlockVisitor(void *context, int row, int column, const Mat3 *block);
void tangent_list_blocks(const Elements *elements, BlockVisitor *visit, void *context);
// That at the committed state, an entry at a time.
void tangent_list_matrix(Elements *elements, MatrixKind kind, EntryVisitor *visit, void *context);
