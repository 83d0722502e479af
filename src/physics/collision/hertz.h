// The curvature that Hertz's law needs.
#pragma once

// The radius of the sphere that is as stiff against a plane as a contact with these principal
// relative curvatures, in 1/m. The first is the lesser.
double hertz_radius(double least, double greatest);
