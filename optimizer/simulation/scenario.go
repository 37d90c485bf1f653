// Package simulation compares policies for scaling and for nodes by running the real optimizer against the cluster in a scenario file.
package simulation

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/table"
	"github.com/stormvane/stormvane/internal/format/yamldoc"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

// Fixed is the policy that never scales, and is sized from the true costs for all but a thousandth of the time.
const Fixed = "fixed"

const (
	keyAutoscale, keyPolicy = "stormvane.autoscale", "topology.stormvane.scale.policy"
	keyUtilization          = "topology.stormvane.scale.utilization"
)

// Scenario is a checked file with its load.
type Scenario struct {
	cluster     world.Config
	topology    world.Topology
	load        load
	duration    time.Duration
	utilization float64
	policies    []string
	expected    map[string]expectation
	// stepsDone is over all policies.
	stepsDone atomic.Int64
}

// Inputs is what a scenario needs from outside its file.
type Inputs struct {
	// Policies and Strategies are those that it may name, beside [Fixed].
	Policies, Strategies []string
	// Trace, if set, is the path of a table that takes the place of its load.
	Trace string
	// Reading settles what a trace leaves in doubt.
	Reading table.TraceOptions
}

// document has a reader for each part of a scenario.
type document struct{ yamldoc.Document }

// Read returns every fault of the file at once, each with its line.
func Read(path string, inputs Inputs) (*Scenario, error) {
	text, err := yamldoc.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s, err := parse(path, text, inputs)
	if err != nil {
		return nil, err
	}
	if err := s.readTrace(path, inputs.Trace, inputs.Reading); err != nil {
		return nil, err
	}
	if s.duration == 0 {
		return nil, fmt.Errorf("%s needs a duration, unless its load is a trace", path)
	}
	if err := s.checkLength(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func parse(name, text string, inputs Inputs) (*Scenario, error) {
	root, err := yamldoc.Parse(name, text)
	if err != nil {
		return nil, err
	} else if root == nil {
		return nil, fmt.Errorf("%s is empty. A scenario starts with `version: 1`", name)
	}
	// Advice on placement changes no result, and its searches would take most of a run's time.
	unlessSet := map[string]string{"stormvane.relocate": string(scheduler.Off), keyConsolidate: string(scheduler.Off)}
	s := &Scenario{
		cluster:  world.Config{Step: 10 * time.Second, Restart: 10 * time.Second, Wake: 5 * time.Minute, Settings: unlessSet},
		topology: world.Topology{Name: "simulated", Conf: map[string]string{}},
		load:     load{scale: 1}, utilization: 0.7, expected: map[string]expectation{},
	}
	d, seed := &document{yamldoc.Document{Name: name}}, 0
	var compared []*yaml.Node
	d.Object(yamldoc.Fields{
		"version":  d.Scalar("1, which is all that this release reads", func(value string) bool { return value == "1" }),
		"duration": d.Duration(&s.duration, time.Second, longestRun),
		"step":     d.Duration(&s.cluster.Step, time.Second, 5*time.Minute),
		"restart":  d.Duration(&s.cluster.Restart, 0, time.Hour),
		"wake":     d.Duration(&s.cluster.Wake, 0, yamldoc.Day),
		"seed":     d.Whole(&seed, 0, math.MaxInt32),
		"nodes":    d.List(d.nodes(&s.cluster.Nodes)),
		"topology": d.topology(&s.topology),
		"settings": func(what string, n *yaml.Node) { d.Entries(what, n, d.setting(s, inputs.Strategies)) },
		"load":     d.load(&s.load),
		"noise":    d.Object(yamldoc.Fields{"load": d.Number(&s.cluster.LoadNoise, 0, 1), "measurements": d.Number(&s.cluster.MeasurementNoise, 0, 1)}),
		"stale":    d.ListUpTo(mostPeriods, d.period(&s.cluster.Stale)),
		"policies": d.ListUpTo(mostPolicies, d.policy(&s.policies, inputs.Policies)),
		"expect": func(what string, n *yaml.Node) {
			d.Entries(what, n, func(key, value *yaml.Node) {
				compared = append(compared, key)
				s.expected[key.Value] = d.expectation(key.Value, value, &compared)
			})
		},
	}, "version", "nodes", "topology", "load", "policies")("the scenario", root)
	for _, key := range compared {
		if !slices.Contains(s.policies, key.Value) {
			d.Fault(key, "expect names %.60q, which is not among the policies", key.Value)
		}
	}
	s.cluster.Seed = uint64(seed)
	return s, d.Err()
}

func (d *document) nodes(into *[]world.Node) yamldoc.Reader {
	return func(what string, n *yaml.Node) {
		count, node := 1, world.Node{Slots: 4}
		d.Object(yamldoc.Fields{
			"count": d.Whole(&count, 1, mostSize), "cores": d.Number(&node.Cores, 0.01, 1024),
			"slots": d.Whole(&node.Slots, 1, 256), "slowdown": d.Number(&node.Slowdown, 0.01, 100),
		}, "cores")(what, n)
		if len(*into)+count > mostSize {
			d.Fault(n, "this makes more than %d nodes, which is the limit", mostSize)
			return
		}
		for range count {
			node.Name = fmt.Sprint("n", len(*into))
			*into = append(*into, node)
		}
	}
}

func (d *document) period(into *[]world.Period) yamldoc.Reader {
	return func(what string, n *yaml.Node) {
		var p world.Period
		d.Object(yamldoc.Fields{"from": d.Duration(&p.From, 0, longestRun), "to": d.Duration(&p.To, 0, longestRun)}, "from", "to")(what, n)
		if *into = append(*into, p); p.To <= p.From {
			d.Fault(n, "%s must end after it begins", what)
		}
	}
}

func (d *document) policy(into *[]string, known []string) yamldoc.Reader {
	return func(what string, n *yaml.Node) {
		var name string
		if d.OneOf(&name, slices.Concat([]string{Fixed}, known, nodePolicies)...)(what, n); slices.Contains(*into, name) {
			d.Fault(n, "policies has %.60q twice", name)
		}
		*into = append(*into, name)
	}
}

// setting refuses what a cluster would only warn of, since a simulation with a setting ignored answers another question.
func (d *document) setting(s *Scenario, strategies []string) func(key, value *yaml.Node) {
	elsewhere := map[string]string{
		keyAutoscale: "policies", keyPolicy: "policies", keyConsolidate: "policies", settings.KeyRelease: "policies", settings.KeyWake: "policies",
		keyWakeTime: "wake", "topology.workers": "the topology's workers",
		"topology.max.spout.pending": "the topology's max_spout_pending", "topology.message.timeout.secs": "the topology's message_timeout",
	}
	return func(key, value *yaml.Node) {
		one := map[string]string{key.Value: settingText(value)}
		var problems []string
		switch {
		case elsewhere[key.Value] != "":
			d.Fault(key, "leave out %s: here it follows from %s", key.Value, elsewhere[key.Value])
		case strings.HasPrefix(key.Value, "stormvane."):
			problems = settings.Parse(settings.Source{Values: one, Strategies: strategies}).Problems
			maps.Copy(s.cluster.Settings, one)
		case strings.HasPrefix(key.Value, "topology.stormvane."):
			problems = settings.ParseTopology(one, false).Problems
			maps.Copy(s.topology.Conf, one)
		default:
			d.Fault(key, "%.60q means nothing in a simulation, whose settings start with stormvane. or topology.stormvane.", key.Value)
		}
		for _, problem := range problems {
			d.Fault(key, "%s", strings.TrimPrefix(problem, "Ignored "))
		}
		if key.Value == keyUtilization {
			d.Number(&s.utilization, 0.01, 1)(key.Value, value)
		}
	}
}

// settingText is as the shim sends it: scalars plain, lists and maps as JSON.
func settingText(n *yaml.Node) string {
	if n.Kind != yaml.SequenceNode && n.Kind != yaml.MappingNode {
		return n.Value
	}
	items := make([]string, len(n.Content))
	for i, item := range n.Content {
		item = yamldoc.Resolved(item)
		if items[i] = settingText(item); item.Tag == "!!str" || n.Kind == yaml.MappingNode && i%2 == 0 {
			items[i] = strconv.Quote(item.Value)
		}
	}
	if n.Kind == yaml.SequenceNode {
		return "[" + strings.Join(items, ",") + "]"
	}
	var pairs []string
	for pair := range slices.Chunk(items, 2) {
		pairs = append(pairs, strings.Join(pair, ":"))
	}
	return "{" + strings.Join(pairs, ",") + "}"
}
