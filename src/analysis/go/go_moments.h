#pragma once

#include "model/incident.h"

namespace culprit {

// Puts a Go process's dumps, profiles and samples in time order. Where one moment was saved in several forms, the best
// stays, with the time that the others or a file beside them hold, and the rest become copies.
void arrange_go_moments(Process& process, const HashMap<Symbol, std::vector<Timestamp>>& times_by_folder);

}  // namespace culprit
