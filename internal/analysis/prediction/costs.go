package prediction

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/format/graphfile"
	"github.com/stormvane/stormvane/scheduler"
)

// Library has the measurements of a class.
type Library interface {
	Rows(class string) ([]profiles.Row, error)
}

// costs gives a subject's at any size.
type costs struct {
	*Subject
	// fits has one for each of the user's components, in their order.
	fits []*Fit
	// shared has all but the user's components.
	shared scheduler.Costs
	notes  []string
}

func newCosts(s *Subject, library Library, seed uint64) (*costs, error) {
	c := &costs{Subject: s}
	var live map[string]profiles.Row
	if s.running && s.topology.Costs != nil {
		live = profiles.Measured(&s.topology, s.topology.Costs, nil)
	}
	var missing []string
	for i := range s.topology.Components {
		id := s.topology.Components[i].ID
		if _, own := s.present.Executors[id]; !own {
			continue
		}
		f, lack, err := c.fit(id, library, live, seed)
		if err != nil {
			return nil, err
		} else if f == nil {
			missing = append(missing, fmt.Sprintf("%s (%s)", id, lack))
			continue
		}
		f.Component, f.Class, c.fits = id, s.classes[id].key, append(c.fits, f)
	}
	if missing != nil {
		return nil, fmt.Errorf("there is no profile of %s: see `stormvane profile --help`, or give the costs in a short graph",
			strings.Join(missing, ", "))
	}
	c.addOverheads()
	c.addStreams()
	return c, nil
}

// fit is nil if nothing is known of the component, and lack then says what was sought.
func (c *costs) fit(id string, library Library, live map[string]profiles.Row, seed uint64) (f *Fit, lack string, err error) {
	if cost := c.given[id]; cost != nil {
		return summarize([]profiles.Row{givenRow(cost)}), "", nil
	}
	rows, lack, err := c.rowsFor(id, library)
	if row, measured := live[id]; measured {
		rows = append(rows, row)
	}
	switch {
	case err != nil:
	case len(rows) > 0:
		f, err = Learn(profiles.Closest(rows, c.topology.FirstName(), id), seed)
	case live != nil:
		c.notes = append(c.notes, fmt.Sprintf("No tuple has reached %s, so it is taken to cost nothing.", id))
		f = summarize([]profiles.Row{givenRow(&graphfile.Cost{OutPerIn: 1})})
	}
	return f, lack, err
}

// addOverheads takes what Storm itself costs from all the runs behind the profiles. Only one with several workers says what a hop costs.
func (c *costs) addOverheads() {
	var rows []profiles.Row
	for _, f := range c.fits {
		rows = append(rows, f.rows...)
	}
	hopping := slices.DeleteFunc(slices.Clone(rows), func(r profiles.Row) bool { return !(r.Workers > 1) || math.IsNaN(r.SendMicros) })
	if len(hopping) == 0 {
		hopping = rows
	}
	median := func(rows []profiles.Row, figure func(*profiles.Row) float64) float64 {
		return orElse(profiles.Median(rows, figure), 0)
	}
	c.shared = scheduler.Costs{
		SendMicros:         median(hopping, func(r *profiles.Row) float64 { return r.SendMicros }),
		ReceiveMicros:      median(hopping, func(r *profiles.Row) float64 { return r.ReceiveMicros }),
		MicrosPerKB:        median(hopping, func(r *profiles.Row) float64 { return r.MicrosPerKB }),
		WorkerCPUPercent:   median(rows, func(r *profiles.Row) float64 { return r.WorkerCPUPercent }),
		ExecutorCPUPercent: median(rows, func(r *profiles.Row) float64 { return r.ExecutorCPUPercent }),
		Components: map[string]scheduler.ComponentCost{
			scheduler.AckerID: {CPUMicros: median(rows, func(r *profiles.Row) float64 { return r.AckerMicros })},
		},
	}
	if c.shared.SendMicros == 0 {
		c.notes = append(c.notes, "No profile says what Storm itself costs, so acks and tuples between workers count as free.")
	}
	if slices.ContainsFunc(c.fits, func(f *Fit) bool { return f.Rough }) {
		c.notes = append(c.notes, "Some costs come from Storm's own statistics, which take all waiting for CPU time. The metrics plugin tells them apart.")
	}
}

// addStreams prefers a running topology's own, which also know how its keys fall.
func (c *costs) addStreams() {
	if live := c.topology.Costs; c.running && live != nil {
		c.shared.Streams, c.shared.WorkerHeapMB = live.Streams, live.WorkerHeapMB
		c.shared.DelayMicros, c.shared.Evenness = live.DelayMicros, live.Evenness
		return
	}
	for _, f := range c.fits {
		acks := orElse(profiles.Median(f.rows, func(r *profiles.Row) float64 { return r.AcksPerTuple }), 1)
		c.shared.Streams = append(c.shared.Streams, scheduler.StreamCost{From: f.Component, To: scheduler.AckerID, OutPerIn: acks})
		for i := range c.topology.Components {
			for _, in := range c.topology.Components[i].Inputs {
				if in.From == f.Component {
					s := f.stream(cmp.Or(in.Stream, profiles.DefaultStream))
					s.From, s.To, s.Stream = in.From, c.topology.Components[i].ID, in.Stream
					c.shared.Streams = append(c.shared.Streams, s)
				}
			}
		}
	}
}

// stream takes all that the component emits for the stream's, if that was never measured by itself.
func (f *Fit) stream(name string) scheduler.StreamCost {
	median := func(figure func(profiles.Stream) float64) float64 {
		return profiles.Median(f.rows, func(r *profiles.Row) float64 {
			if i := slices.IndexFunc(r.Streams, func(s profiles.Stream) bool { return s.Name == name }); i >= 0 {
				return figure(r.Streams[i])
			}
			return math.NaN()
		})
	}
	all := orElse(profiles.Median(f.rows, func(r *profiles.Row) float64 { return r.Emitted / r.Acked }), 1)
	return scheduler.StreamCost{
		OutPerIn: orElse(median(func(s profiles.Stream) float64 { return s.OutPerIn }), all),
		Bytes:    orElse(median(func(s profiles.Stream) float64 { return s.Bytes }), 0),
	}
}

// priced is the topology at a size, with its costs there.
func (c *costs) priced(size scheduler.Size, pick side) scheduler.Topology {
	t, all, spouts := c.at(size), c.shared, c.spoutExecutors(size)
	all.Components = make(map[string]scheduler.ComponentCost, len(c.fits)+1)
	all.Components[scheduler.AckerID] = c.shared.Components[scheduler.AckerID]
	for _, f := range c.fits {
		cost := f.cost(parallelism{size.Workers, size.Executors[f.Component], spouts}, pick)
		cost.HeldMicros, cost.Concurrency = f.heldMicros, f.concurrency
		// A spout's part of the input does not change with its executors.
		if cost.InputWeight = float64(c.present.Executors[f.Component]); c.running && c.topology.Costs != nil {
			cost.InputWeight = c.topology.Costs.Components[f.Component].InputWeight
		}
		all.Components[f.Component] = cost
	}
	t.Costs = &all
	return t
}
