package profiler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/install"
	"github.com/stormvane/stormvane/internal/install/locate"
	"github.com/stormvane/stormvane/nimbusclient"
)

// Plan is the grid for a bolt, and how far it has got.
type Plan struct {
	Topology string           `json:"topology"`
	Bolt     string           `json:"bolt"`
	Class    string           `json:"class"`
	Library  profiles.Library `json:"library"`
	// Runs lists the components whose own code runs. SampleCut means that only the first of the tuples feed it.
	Runs      []string `json:"runs"`
	SampleCut bool     `json:"sample_cut,omitempty"`
	Applied   bool     `json:"applied"`
	Trials    []Step   `json:"trials"`
}

// The states of a step.
const (
	ToDo       = "to do"
	Done       = "done"
	DoneBefore = "done before"
	NoRoom     = "no room"
)

// Step is one point of the grid, with its result.
type Step struct {
	Point
	State         string  `json:"state"`
	Rate          float64 `json:"rate,omitempty"`
	CPUMicros     float64 `json:"cpu_micros,omitempty"`
	BlockedMicros float64 `json:"blocked_micros,omitempty"`
}

func (t *Step) take(row *profiles.Row, state string) {
	t.State, t.CPUMicros = state, row.Micros()
	// Somebody may have emptied these cells.
	if row.Acked+row.BlockedMicros >= 0 {
		t.Rate, t.BlockedMicros = row.Acked, row.BlockedMicros
	}
}

// Run goes on past a point that the cluster has no room for. Progress hears of each step by its index.
func (p *Profiler) Run(ctx context.Context, plan *Plan, progress func(step int, doing string)) (err error) {
	for i := range plan.Trials {
		trial := &plan.Trials[i]
		if trial.State != ToDo {
			continue
		}
		p.Progress = func(doing string) { progress(i, fmt.Sprintf("%s: %s", trial.Point, doing)) }
		row, failure := p.Measure(ctx, trial.Point)
		switch {
		case failure == nil:
			trial.take(&row, Done)
		case errors.Is(failure, ErrNoRoom):
			trial.State, err = NoRoom, errors.Join(err, fmt.Errorf("%s: %w", trial.Point, failure))
		default:
			return errors.Join(err, fmt.Errorf("%s: %w\nThe same command goes on from there", trial.Point, failure))
		}
	}
	return err
}

// Request says where a bolt is, what feeds it, and the grid to try it on.
type Request struct {
	locate.Location
	Program          Program
	Topology, Tuples string
	// Reads names the spouts that may run, and ReadKafka adds Storm's Kafka spouts.
	Reads                  []string
	Workers, Spouts, Bolts []int
	Pace                   Pace
	// Again also measures the points that the library has.
	ReadKafka, Again, Apply bool
}

// Prepare finds the bolt and plans its trials. It submits nothing.
func (r *Request) Prepare(ctx context.Context, bolt string) (p *Profiler, plan Plan, err error) {
	p = &Profiler{Trial: nimbusclient.TrialTopology{Bolt: bolt}, Pace: r.Pace}
	client, err := r.Connect()
	if err != nil {
		return nil, plan, err
	}
	nimbus, _, err := Leader(ctx, client)
	p.Optimizer, p.Nimbus = client, nimbus
	if err == nil {
		p.Library, err = r.Library()
	}
	if err == nil {
		p.Trial.HelperJar, err = install.JarBeside(catalog.OwnSource().Binary)
	}
	if err == nil {
		p.Subject, err = r.subject(ctx, client, nimbus, p.Trial.HelperJar)
	}
	if err == nil {
		plan, err = r.plan(p)
	}
	return p, plan, err
}

func (r *Request) subject(
	ctx context.Context, client *api.Client, nimbus *nimbusclient.Controller, helperJar string,
) (Subject, error) {
	if r.Topology != "" {
		t, err := client.Explain(ctx, r.Topology)
		if err != nil {
			return Subject{}, err
		}
		draft, err := nimbus.Draft(ctx, t.ID)
		return Subject{Draft: draft, Name: t.Name, Code: t.ID}, err
	}
	home, err := r.Home()
	if err != nil {
		return Subject{}, err
	}
	subject, err := Capture(ctx, r.Program, home, helperJar)
	return subject, input.Bad(err)
}

func (r *Request) plan(p *Profiler) (plan Plan, err error) {
	bolt := p.Trial.Bolt
	plan = Plan{Topology: p.Name, Bolt: bolt, Class: p.Draft.Classes()[bolt], Library: p.Library, Applied: r.Apply}
	if r.Tuples != "" && slices.Contains(p.Draft.Bolts(), bolt) {
		content, err := input.ReadFile(r.Tuples, mostSampleMB)
		if err == nil {
			p.Trial.Feeds, plan.SampleCut, err = Feeds(r.Tuples, content, p.Draft.Sources(bolt))
		}
		if err != nil {
			return plan, input.Bad(err)
		}
	}
	var spouts []string
	plan.Runs, spouts, err = p.Draft.Runs(p.Trial)
	if err != nil {
		return plan, input.Badf("%s cannot be profiled, because %w", p.Name, err)
	}
	p.Trial.Reads, err = r.mayRead(bolt, spouts, p.Draft.KafkaSpouts())
	if err != nil {
		return plan, err
	}
	for _, point := range Grid(r.Workers, r.Spouts, r.Bolts) {
		row, err := p.Result(point)
		if err != nil {
			return plan, input.Badf("the library is damaged: %w", err)
		}
		plan.Trials = append(plan.Trials, Step{Point: point, State: ToDo})
		if row != nil && !r.Again {
			plan.Trials[len(plan.Trials)-1].take(row, DoneBefore)
		}
	}
	return plan, nil
}

// mayRead returns the trial's spouts if the user has allowed each. Nothing shows whether one's input is precious.
func (r *Request) mayRead(bolt string, spouts, ofKafka []string) ([]string, error) {
	unnamed := slices.DeleteFunc(slices.Clone(spouts), func(id string) bool {
		return slices.Contains(r.Reads, id) || r.ReadKafka && slices.Contains(ofKafka, id)
	})
	if len(unnamed) > 0 {
		return nil, input.Badf("%s would consume real messages, which the real topology may then never see. "+
			"The safe way is to feed %s a sample with --tuples FILE. If those messages may be lost, add --read %s",
			strings.Join(unnamed, " and "), bolt, strings.Join(unnamed, ","))
	}
	return spouts, nil
}
