// Package integration holds the end-to-end tests, which run on the lab: a real local Storm.
//
// They need the build tag e2e and what `make lab` builds. `make test` runs the main ones,
// and `make test-full` those whose names start with TestFull.
package integration
