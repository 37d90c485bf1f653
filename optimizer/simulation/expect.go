package simulation

import (
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/yamldoc"
)

// Check is one of the scenario's expectations of a policy.
type Check struct {
	Wanted string  `json:"wanted"`
	Got    float64 `json:"got"`
	Met    bool    `json:"met"`
}

// expectation holds, for each bound that was given, how to check it.
type expectation []func(*Result) Check

func (d *document) expectation(policy string, n *yaml.Node) (e expectation) {
	atLeast := func(what string, least float64, figure func(*Result) float64) yamldoc.Reader {
		return func(key string, value *yaml.Node) {
			var bound float64
			d.Number(&bound, least, 100)(key, value)
			e = append(e, func(r *Result) Check {
				return Check{Wanted: fmt.Sprintf("%s at least %g%%", what, bound), Got: figure(r), Met: figure(r) >= bound}
			})
		}
	}
	d.Object(yamldoc.Fields{
		"min_demand_met_percent": atLeast("demand met", 0, func(r *Result) float64 { return r.DemandMetPercent }),
		"min_saving_percent":     atLeast("saving", -1000, func(r *Result) float64 { return r.SavingPercent }),
		"max_actions": func(key string, value *yaml.Node) {
			var bound int
			d.Whole(&bound, 0, math.MaxInt32)(key, value)
			e = append(e, func(r *Result) Check {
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
