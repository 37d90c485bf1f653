package host

import "time"

// State is what a plugin is doing.
type State string

// The states of a plugin.
const (
	Starting State = "starting"
	Running  State = "running"
	// Restarting follows a failure that ended the process.
	Restarting State = "restarting"
	// Benched follows too many failures in a row.
	Benched State = "benched"
	// Refused files are never run.
	Refused State = "refused"
)

// Status is a plugin as the host knows it.
type Status struct {
	Name, Path string
	State      State
	Description
	// SHA256 is of the file as it was last started. Checked means that a checksum file vouches for it.
	SHA256  string
	Checked bool
	PID     int
	// Calls and Failures count since the file last changed.
	Calls, Failures int
	// Problem is the last failure or the reason for a refusal, as a clause such as "it exited with status 1".
	Problem string
	// Retry is when a plugin that is restarting or benched starts again.
	Retry time.Time
}

// Description is what a plugin says of itself.
type Description struct {
	Summary  string
	Strategy bool
	Scaler   bool
}
