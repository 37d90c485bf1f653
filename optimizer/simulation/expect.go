package simulation

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

// Check is one of the scenario's expectations of a policy.
type Check struct {
	Wanted string  `json:"wanted"`
	Got    float64 `json:"got"`
	Met    bool    `json:"met"`
}

// expectation holds, for each bound that was given, how to check it.
type expectation []func(*Result, *Report) Check

// expectation adds to named the other policies that it names.
func (d *document) expectation(policy string, n *yaml.Node, named *[]*yaml.Node) (e expectation) {
	forNodes := func(read yamldoc.Reader) yamldoc.Reader {
		return func(key string, value *yaml.Node) {
			if read(key, value); !slices.Contains(nodePolicies, policy) {
				d.Fault(value, "%s is for the policies %s", key, strings.Join(nodePolicies, ", "))
			}
		}
	}
	atLeast := func(what string, least float64, figure func(*Result) float64) yamldoc.Reader {
		return func(key string, value *yaml.Node) {
			var bound float64
			d.Number(&bound, least, 100)(key, value)
			e = append(e, func(r *Result, _ *Report) Check {
				return Check{Wanted: fmt.Sprintf("%s at least %g%%", what, bound), Got: figure(r), Met: figure(r) >= bound}
			})
		}
	}
	d.Object(yamldoc.Fields{
		"min_demand_met_percent":    atLeast("demand met", 0, func(r *Result) float64 { return r.DemandMetPercent }),
		"min_saving_percent":        atLeast("saving", -1000, func(r *Result) float64 { return r.SavingPercent }),
		"min_energy_saving_percent": forNodes(atLeast("modelled energy saving", 0, func(r *Result) float64 { return r.Nodes.EnergySavingPercent })),
		"less_overloaded_than": forNodes(func(key string, value *yaml.Node) {
			var other string
			d.OneOf(&other, nodePolicies...)(key, value)
			*named, e = append(*named, value), append(e, func(r *Result, all *Report) Check {
				bound := all.Results[slices.IndexFunc(all.Results, func(o Result) bool { return o.Policy == other })].Nodes.OverloadedPercent
				got := r.Nodes.OverloadedPercent
				return Check{Wanted: fmt.Sprintf("overloaded for less than the %.2f%% of %s", bound, other), Got: got, Met: got < bound}
			})
		}),
		"max_actions": func(key string, value *yaml.Node) {
			var bound int
			d.Whole(&bound, 0, math.MaxInt32)(key, value)
			e = append(e, func(r *Result, _ *Report) Check {
				return Check{Wanted: fmt.Sprintf("actions at most %d", bound), Got: float64(r.Actions), Met: r.Actions <= bound}
			})
		},
	})("expect for "+policy, n)
	return e
}

// Missed says whether some expectation was not met.
func (r *Report) Missed() bool {
	return slices.ContainsFunc(r.Results, func(result Result) bool {
		return slices.ContainsFunc(result.Checks, func(c Check) bool { return !c.Met })
	})
}
