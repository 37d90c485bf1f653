// Package scheduler is the pure core of Stormvane: a [Snapshot] of the cluster goes into
// [Round.Run] and a [Plan] comes out.
//
// It does no I/O and reads no clock, so a saved snapshot replays to the same plan.
// Build its structs with field names: later releases add fields.
package scheduler
