package conformance

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/stormvane/stormvane/scheduler"
)

// RunScaler checks that a scaling policy answers generated sizings with sizes of their components, and the same way twice.
// The sizings grow from case to case, so the error is about one of the smallest that fail.
func RunScaler(ctx context.Context, scaler scheduler.Scaler, options Options) (tried int, err error) {
	cases := cmp.Or(options.Cases, DefaultCases)
	for number := 0; number < cases && ctx.Err() == nil; number++ {
		s := generateSizing(options.Seed, number, float64(number)/float64(cases))
		if s == nil {
			continue
		}
		tried++
		first, err := scale(scaler, s)
		if err == nil {
			if second, _ := scale(scaler, s); !reflect.DeepEqual(first.Size, second.Size) {
				err = fmt.Errorf("the same sizing got %v and then %v", first.Size, second.Size)
			}
		}
		if err != nil {
			return tried, fmt.Errorf("case %d failed: %w. It had %s, a demand of %g, and in each reading %s",
				number+1, err, compact(s.Topology.Size()), s.Demand, compact(s.Readings[0]))
		}
	}
	return tried, nil
}

func scale(scaler scheduler.Scaler, s *scheduler.Sizing) (answer scheduler.Scaling, err error) {
	defer survive(&err)
	if answer, err = scaler.Scale(s); err == nil {
		err = s.Check(answer.Size)
	}
	return answer, err
}

// generateSizing is nil if the case's topology finds no room.
func generateSizing(seed uint64, number int, size float64) *scheduler.Sizing {
	d := dice{rand.New(rand.NewPCG(seed, uint64(number))), size} //nolint:gosec // It must be repeatable.
	snapshot := &scheduler.Snapshot{Topologies: []scheduler.Topology{d.topology("t")}}
	for n := range d.upTo(8) {
		snapshot.Supervisors = append(snapshot.Supervisors, d.supervisor(n))
	}
	plan, err := scheduler.Round{}.Run(snapshot)
	if err != nil || len(plan.Decisions[0].Start) == 0 {
		return nil
	}
	t := &snapshot.Topologies[0]
	t.Workers = plan.Decisions[0].Start
	s := &scheduler.Sizing{
		Supervisors: snapshot.Supervisors, Topology: t, Demand: oneOf(d, 1, 900, 1000, 4000, 1e7), LatencyMillis: oneOf[float64](d, 0, 0, 50),
		Least: t.Size(), Most: t.Size(),
		Tuning: scheduler.Tuning{
			Utilization: 0.7, Low: 0.55, High: 0.9, ExecutorsPerWorker: 32, FailShare: 0.01,
			Rules: scheduler.RuleTuning{Rise: 0.05, Fall: 0.02, Severity: 2, Capacity: 0.8, IdleCapacity: 0.6},
		},
	}
	s.Least.Workers, s.Most.Workers = 1, 2*t.RequestedWorkers
	reading := scheduler.Reading{Rate: 1000, FailRate: oneOf[float64](d, 0, 0, 100), Saturated: d.IntN(2) == 0, CPUBound: d.sometimes()}
	if d.IntN(2) == 0 {
		reading.LatencyMillis, reading.Lag, reading.InputRate = new(100.0), new(oneOf(d, 0, 1e6)), new(2000.0)
	}
	for _, c := range t.Components {
		if now := s.Most.Executors[c.ID]; now > 0 && !d.sometimes() {
			s.Least.Executors[c.ID], s.Most.Executors[c.ID] = 1, 8*now
		}
		capacity := oneOf(d, 0, 0.1, 0.7, 1, 1.3)
		reading.Components = append(reading.Components,
			scheduler.ComponentReading{Rate: oneOf[float64](d, 1000, 5000, 0), MeanCapacity: capacity, MaxCapacity: capacity})
	}
	for range 2 + d.upTo(10) {
		s.Readings = append(s.Readings, reading)
	}
	return s
}
