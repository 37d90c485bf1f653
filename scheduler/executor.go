package scheduler

import (
	"fmt"
	"strconv"
	"strings"
)

// Executor is a thread that runs a range of tasks. As text it is "3-4", as in Storm's UI.
type Executor struct {
	FirstTask int
	LastTask  int
}

// Tasks is how many tasks the executor runs.
func (e Executor) Tasks() int { return e.LastTask - e.FirstTask + 1 }

func (e Executor) String() string {
	return strconv.Itoa(e.FirstTask) + "-" + strconv.Itoa(e.LastTask)
}

// MarshalText implements [encoding.TextMarshaler].
func (e Executor) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (e *Executor) UnmarshalText(text []byte) error {
	first, last, _ := strings.Cut(string(text), "-")
	a, errFirst := strconv.Atoi(first)
	b, errLast := strconv.Atoi(last)
	if errFirst != nil || errLast != nil {
		return fmt.Errorf("executor %q is not a range of tasks such as \"3-4\"", text)
	}
	*e = Executor{FirstTask: a, LastTask: b}
	return nil
}
