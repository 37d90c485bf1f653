package action

import "fmt"

// Refusal says why something is not done now. Nil means that nothing stands in the way.
type Refusal struct {
	Code Code
	// Text is one or more sentences.
	Text string
}

// Code is the kind of a refusal, for programs to go by.
type Code string

// The codes.
const (
	NotFound    Code = "not_found"
	NotLeading  Code = "not_leading"
	ReadOnly    Code = "read_only"
	OnlyAdvice  Code = "only_advice"
	Unconfirmed Code = "unconfirmed"
	// Outdated means that the proposal no longer fits the cluster.
	Outdated Code = "outdated"
	// Forbidden is by an owner's or the admin's setting or word, and Unsafe by a risk to tuples.
	Forbidden  Code = "forbidden"
	Unsafe     Code = "unsafe"
	Unhealthy  Code = "unhealthy"
	Unmeasured Code = "unmeasured"
	Idle       Code = "idle"
	Paused     Code = "paused"
	// Waiting is for a cooldown, a freeze or a budget, and Busy for another action.
	Waiting Code = "waiting"
	Busy    Code = "busy"
	NoRoom  Code = "no_room"
	// Failed means that something which had to be asked gave no answer.
	Failed Code = "failed"
)

// Refuse makes a refusal.
func Refuse(code Code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Text: fmt.Sprintf(format, args...)}
}

// NoTopology is for a name that none has.
func NoTopology(name string) *Refusal {
	return Refuse(NotFound, "No topology %q runs: `stormvane status` lists them.", name)
}

func refuseIf(applies bool, code Code, format string, args ...any) *Refusal {
	if !applies {
		return nil
	}
	return Refuse(code, format, args...)
}
