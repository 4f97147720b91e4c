#pragma once

#include <iosfwd>

#include "analysis/validation/validation.h"

namespace ascsim {

// `each_row` adds a line for every prediction. Rows left out for the reason `only_counted` are not listed.
void write_validation_table(std::ostream& out, const Validation& validation, bool each_row,
                            std::string_view only_counted = {});
void write_validation_json(std::ostream& out, const Validation& validation);
void write_validation_csv(std::ostream& out, const Validation& validation);
// Predicted against measured, on logarithmic axes, as SVG.
void write_validation_plot(std::ostream& out, const Validation& validation);

}  // namespace ascsim
