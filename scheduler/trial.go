package scheduler

import "strings"

// TrialPrefix starts the name of a topology that `stormvane profile` runs. Such a one evicts nothing, and is killed once nobody watches it.
const TrialPrefix = "stormvane-trial-"

// IsTrial goes by the topology's name.
func IsTrial(name string) bool { return strings.HasPrefix(name, TrialPrefix) }
