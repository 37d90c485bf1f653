// Package sdk is what the author of a Stormvane plugin imports. A plugin is a program whose main function calls [Serve].
//
// The types are those of package scheduler, so a plugin is written just as a built-in is.
package sdk

import "github.com/stormvane/stormvane/scheduler"

type (
	// Strategy chooses workers for the executors of one topology that have none.
	Strategy = scheduler.Strategy
	// Problem is those executors, and the room that there is for them. Its Model predicts what a placement sustains.
	Problem = scheduler.Problem
	// Node is a supervisor with what it has free.
	Node = scheduler.Node
	// Placement is a strategy's answer.
	Placement = scheduler.Placement
	// NewWorker is a worker in a placement.
	NewWorker = scheduler.NewWorker

	// Scaler says how large a topology should be now.
	Scaler = scheduler.Scaler
	// Sizing is the topology, what it has done and what it should do. Its Loads say what that asks of each component.
	Sizing = scheduler.Sizing
	// Scaling is a scaler's answer.
	Scaling = scheduler.Scaling
)

// ErrNoRoom leaves a topology to the default strategy, and may be wrapped. Any other error counts as a failure of the plugin.
var ErrNoRoom = scheduler.ErrNoRoom

// Plugin is what a program offers: a strategy, a scaling policy, or both. Build it with field names: later releases add kinds.
type Plugin struct {
	// Summary is one line for `stormvane plugin list`.
	Summary  string
	Strategy Strategy
	Scaler   Scaler
}
