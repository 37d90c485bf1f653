// Package clusterfile reads, generates and scales the clusters that the round benchmark runs on.
package clusterfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
)

// Cluster is nodes and the topologies to place on them.
type Cluster struct {
	Name       string      `json:"name"`
	NodeGroups []NodeGroup `json:"node_groups"`
	Topologies []Topology  `json:"topologies"`
}

// NodeGroup is equal nodes in one rack.
type NodeGroup struct {
	Rack       string             `json:"rack"`
	Nodes      int                `json:"nodes"`
	Slots      int                `json:"slots"`
	MemoryMB   float64            `json:"memory_mb"`
	CPUPercent float64            `json:"cpu_percent"`
	Resources  map[string]float64 `json:"resources,omitempty"`
}

// Conf holds Storm's own keys.
type Conf map[string]json.RawMessage

// Topology is a graph without its ackers.
type Topology struct {
	Name       string      `json:"name"`
	Conf       Conf        `json:"conf,omitempty"`
	Components []Component `json:"components"`
	// Ackers follows from the conf: topology.acker.executors, else topology.workers.
	Ackers int `json:"ackers"`
}

// Component is a spout or a bolt, with one task for each executor.
type Component struct {
	Name      string  `json:"name"`
	Kind      string  `json:"kind"`
	Executors int     `json:"executors"`
	Conf      Conf    `json:"conf,omitempty"`
	Inputs    []Input `json:"inputs,omitempty"`
}

// Input is a stream that a bolt subscribes to.
type Input struct {
	From     string `json:"from"`
	Stream   string `json:"stream"`
	Grouping string `json:"grouping"`
}

const (
	keyWorkers = "topology.workers"
	keyAckers  = "topology.acker.executors"
)

// ReadOrGenerate generates a cluster if the path is empty.
func ReadOrGenerate(path string, seed uint64) (*Cluster, error) {
	if path == "" {
		return Generate(seed), nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c *Cluster) String() string {
	executors := 0
	for i := range c.Topologies {
		executors += c.Topologies[i].Executors()
	}
	return fmt.Sprintf("Cluster %s: %d nodes, %d topologies, %d executors.", c.Name, c.NodeCount(), len(c.Topologies), executors)
}

// Parse checks a file's content, and names the first thing that is wrong with it.
func Parse(content []byte) (*Cluster, error) {
	var c Cluster
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	if err := json.Unmarshal(content, &c); err != nil {
		if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
			return nil, fmt.Errorf("line %d is not UTF-8 JSON: %w", 1+bytes.Count(content[:syntax.Offset], []byte("\n")), err)
		}
		return nil, err
	}
	if slices.ContainsFunc(c.NodeGroups, func(g NodeGroup) bool { return g.Nodes < 0 || g.Slots < 0 || g.CPUPercent < 0 || g.MemoryMB < 0 }) {
		return nil, errors.New("a node group has a negative figure")
	}
	if c.NodeCount() < 2 || len(c.Topologies) == 0 {
		return nil, errors.New("it needs two nodes under node_groups, so that one can be lost, and a topology under topologies")
	}
	names := map[string]bool{"": true}
	for i := range c.Topologies {
		t := &c.Topologies[i]
		if names[t.Name] {
			return nil, fmt.Errorf("topology %d has no name of its own", i+1)
		}
		names[t.Name] = true
		if err := t.check(); err != nil {
			return nil, fmt.Errorf("topology %s: %w", t.Name, err)
		}
	}
	return &c, nil
}

func (t *Topology) check() error {
	t.Ackers = 1
	for _, key := range []string{keyWorkers, keyAckers} {
		if value, set := t.Conf[key]; set && (json.Unmarshal(value, &t.Ackers) != nil || t.Ackers < 0) {
			return fmt.Errorf("%s is %s, not a count", key, value)
		}
	}
	groupings := []string{"shuffle", "local_or_shuffle", "fields", "global", "all", "none", "direct", "custom"}
	for i, c := range t.Components {
		if c.Kind != "spout" && c.Kind != "bolt" || c.Executors < 0 || t.Component(c.Name) != &t.Components[i] {
			return fmt.Errorf("component %q needs a name of its own, the kind spout or bolt, and a count of executors", c.Name)
		}
		for _, in := range c.Inputs {
			if t.Component(in.From) == nil || !slices.Contains(groupings, in.Grouping) {
				return fmt.Errorf("the input of %s from %q needs a known sender, and one of the groupings %v", c.Name, in.From, groupings)
			}
		}
	}
	return nil
}

// Component finds one by name, or returns nil.
func (t *Topology) Component(name string) *Component {
	if i := slices.IndexFunc(t.Components, func(c Component) bool { return c.Name == name }); i >= 0 {
		return &t.Components[i]
	}
	return nil
}

// Executors counts them all, ackers included.
func (t *Topology) Executors() int {
	n := t.Ackers
	for _, c := range t.Components {
		n += c.Executors
	}
	return n
}

// NodeCount is the number of nodes in all groups.
func (c *Cluster) NodeCount() (n int) {
	for _, g := range c.NodeGroups {
		n += g.Nodes
	}
	return n
}

// Scaled has the nodes copies×growth times, each topology copies times, and each component growth times as large.
func (c *Cluster) Scaled(copies, growth int) *Cluster {
	scaled := &Cluster{Name: c.Name, NodeGroups: slices.Clone(c.NodeGroups)}
	for i := range scaled.NodeGroups {
		scaled.NodeGroups[i].Nodes *= copies * growth
	}
	for n := range copies {
		for _, t := range c.Topologies {
			t.Name, t.Ackers, t.Components = fmt.Sprint(t.Name, "-", n), t.Ackers*growth, slices.Clone(t.Components)
			conf := Conf{}
			maps.Copy(conf, t.Conf)
			t.Conf, conf[keyAckers] = conf, number(t.Ackers)
			for i := range t.Components {
				t.Components[i].Executors *= growth
			}
			scaled.Topologies = append(scaled.Topologies, t)
		}
	}
	return scaled
}

// WithMisfit adds a last topology that takes every gap and still does not fit: it wants more of the largest nodes than there are.
func (c *Cluster) WithMisfit() *Cluster {
	largest := slices.MaxFunc(c.NodeGroups, func(a, b NodeGroup) int { return cmp.Compare(a.CPUPercent, b.CPUPercent) })
	misfit := Topology{
		Name: "does-not-fit", Conf: Conf{keyAckers: number(0), "topology.priority": number(math.MaxInt32)},
		Components: []Component{{
			Name: "spout", Kind: "spout", Executors: 2*c.NodeCount() + 1,
			Conf: Conf{"topology.component.cpu.pcore.percent": number(int(math.Ceil(largest.CPUPercent / 2)))},
		}},
	}
	return &Cluster{Name: c.Name, NodeGroups: c.NodeGroups, Topologies: append(slices.Clone(c.Topologies), misfit)}
}

func number(n int) json.RawMessage { return json.RawMessage(fmt.Sprint(n)) }

// IsOn says whether the key is true.
func (c Conf) IsOn(key string) bool { return string(c[key]) == "true" }
