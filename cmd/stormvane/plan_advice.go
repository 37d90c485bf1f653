package main

import (
	"cmp"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/improve"
)

// advisedPlan keeps advice apart from the decisions, which must stay those of the live round.
type advisedPlan struct {
	*scheduler.Plan
	// Advice is by topology id.
	Advice map[string]*planAdvice `json:"advice,omitempty"`
}

// planAdvice is the workers that a topology could regain: To would take the place of From.
type planAdvice struct {
	Mode    scheduler.Mode `json:"mode"`
	From    []api.Worker   `json:"from"`
	To      []api.Worker   `json:"to"`
	Reasons []string       `json:"reasons"`
}

func printPlanAdvice(p *page, a *planAdvice) {
	if a == nil {
		return
	}
	if a.Mode == scheduler.Act {
		p.line("  Under act, the optimizer starts more workers next, unless a guard such as a pause holds it back:")
	} else {
		p.line("  More workers are advised. With stormvane.relocate: act, they would be started:")
	}
	p.bullets("    ", a.Reasons)
	p.line("    These workers would end:")
	p.workers("      ", a.From)
	p.line("    These would start:")
	p.workers("      ", a.To)
}

func advisePlan(s *scheduler.Snapshot, plan *scheduler.Plan) advisedPlan {
	advised := advisedPlan{Plan: plan, Advice: map[string]*planAdvice{}}
	for id, found := range improve.RegainsAfter(s, plan) {
		t := s.Find(id)
		advised.Advice[id] = &planAdvice{
			Mode: cmp.Or(t.Settings.Relocate, scheduler.Advise), Reasons: found.Reasons,
			From: api.DescribeWorkers(s, t, found.Rearrangement.From),
			To:   api.DescribeWorkers(s, t, found.Rearrangement.To),
		}
	}
	return advised
}
