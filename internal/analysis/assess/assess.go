// Package assess judges a cluster by Storm's own statistics, so that nothing needs to be installed there.
package assess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// Reader is Nimbus or the UI.
type Reader interface {
	Cluster(ctx context.Context) (nimbusclient.Cluster, error)
	Components(ctx context.Context, topologyID string) ([]nimbusclient.Component, error)
}

// Report is a cluster at one moment.
type Report struct {
	Leader       string     `json:"leader,omitempty"`
	StormVersion string     `json:"storm_version,omitempty"`
	Supervisors  int        `json:"supervisors"`
	Slots        int        `json:"slots"`
	UsedSlots    int        `json:"used_slots"`
	Topologies   []Topology `json:"topologies"`
}

// Topology is one topology's load. A figure that is absent is unknown, not zero.
type Topology struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Status    string `json:"status"`
	Workers   int    `json:"workers"`
	Executors int    `json:"executors"`
	// Rate is the tuples a second that the spouts emit, and FailRate those that fail.
	Rate       *float64    `json:"rate,omitempty"`
	FailRate   *float64    `json:"fail_rate,omitempty"`
	Bottleneck *Bottleneck `json:"bottleneck,omitempty"`
	// Note says why figures are missing or too low.
	Note string `json:"note,omitempty"`
}

// Bottleneck is the bolt whose busiest executor would saturate first.
type Bottleneck struct {
	Component string `json:"component"`
	Host      string `json:"host,omitempty"`
	// Capacity is the share of its time that the executor is busy, as in Storm's UI.
	Capacity  float64 `json:"capacity"`
	Saturated bool    `json:"saturated"`
	// Headroom is how much more input it could take, as a share of the present rate.
	Headroom float64 `json:"headroom"`
}

// Headroom is how much more input saturates something that is so busy, as a share of the present input.
func Headroom(busy float64) float64 { return max(0, scheduler.SaturatedFrom/busy-1) }

// Cluster reads one topology after another, so that Nimbus never has more than one request of ours to serve.
// A topology that cannot be read gets a note, and costs the others nothing.
func Cluster(ctx context.Context, reader Reader) (Report, error) {
	cluster, err := reader.Cluster(ctx)
	if err != nil {
		return Report{}, err
	}
	report := Report{Leader: cluster.Leader, StormVersion: cluster.StormVersion, Supervisors: len(cluster.Supervisors), Topologies: []Topology{}}
	for _, s := range cluster.Supervisors {
		report.Slots, report.UsedSlots = report.Slots+s.Slots, report.UsedSlots+s.UsedSlots
	}
	for _, summary := range cluster.Topologies {
		t := Topology{ID: summary.ID, Name: summary.Name, Status: summary.Status, Workers: summary.Workers, Executors: summary.Executors}
		switch components, err := reader.Components(ctx, t.ID); {
		case ctx.Err() != nil:
			return Report{}, ctx.Err()
		case errors.Is(err, nimbusclient.ErrNoTopology):
			t.Note = "It ended while it was being read."
		case err != nil:
			t.Note = fmt.Sprintf("Its statistics are unknown: %v.", err)
		case t.Workers == 0:
			t.Note = strings.TrimSpace("It has no worker. " + summary.SchedulerStatus)
		default:
			t.judge(usersOwn(components))
		}
		report.Topologies = append(report.Topologies, t)
	}
	slices.SortFunc(report.Topologies, func(a, b Topology) int { return strings.Compare(a.Name, b.Name) })
	return report, nil
}

// usersOwn leaves out what Storm adds for state and for Trident, and takes Trident's spouts for what they are.
func usersOwn(all []nimbusclient.Component) (own []nimbusclient.Component) {
	for _, c := range all {
		coordinates := func(other nimbusclient.Component) bool { return other.ID == scheduler.TridentCoordinatorOf(c.ID) }
		if c.Activity != nil && slices.ContainsFunc(all, coordinates) {
			c.Activity = new(*c.Activity)
			c.Activity.Spout = true
		}
		if !scheduler.IsStormsComponent(c.ID) {
			own = append(own, c)
		}
	}
	return own
}

func (t *Topology) judge(components []nimbusclient.Component) {
	var rate, failRate float64
	var spouts, reporting, complete int
	for _, c := range components {
		if c.Activity == nil {
			continue
		}
		if reporting++; !c.Activity.Partial {
			complete++
		}
		if c.Activity.Spout {
			spouts, rate, failRate = spouts+1, rate+c.Activity.EmitRate, failRate+c.Activity.FailRate
		}
	}
	if spouts > 0 {
		t.Rate, t.FailRate = &rate, &failRate
	}
	if bolt := nimbusclient.Busiest(components); bolt != nil {
		capacity := bolt.Activity.MaxCapacity
		t.Bottleneck = &Bottleneck{
			Component: bolt.ID, Host: bolt.Activity.BusiestHost, Capacity: capacity,
			Saturated: capacity >= scheduler.SaturatedFrom, Headroom: Headroom(capacity),
		}
	}
	switch {
	case reporting == 0:
		t.Note = "No worker has reported yet, which takes up to a minute after a start."
	case complete < len(components):
		t.Note = "Some executors have not reported, so the figures may be too low."
	case t.Bottleneck == nil:
		t.Note = "No bolt is busy enough for Storm to time."
	}
}
