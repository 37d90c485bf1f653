package optimizer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/journal"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/scaling/doubling"
	"github.com/stormvane/stormvane/scheduler/scaling/rate"
	"github.com/stormvane/stormvane/scheduler/scaling/rules"
)

// BuiltInScalers returns the scaling policies that every optimizer has, by name.
func BuiltInScalers() map[string]scheduler.Scaler {
	return map[string]scheduler.Scaler{rate.Name: rate.Scaler{}, rules.Name: rules.Scaler{}, doubling.Name: doubling.Scaler{}}
}

// scaled is what the autoscaler keeps of a topology. The loop replaces its fields under the mutex of autoscaler.
type scaled struct {
	watch  autoscale.Watch
	advice *api.Scaling
	// proposals has the advice that waits for the admin, if any does.
	proposals []proposal
	// reviewed is when its policy was last asked, and journaled when advice last went into the history.
	reviewed, journaled time.Time
}

type autoscaler struct {
	mutex sync.Mutex
	// topologies is by id.
	topologies map[string]scaled
}

func (a *autoscaler) of(id string) scaled {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.topologies[id]
}

// scale gives each topology its reading, and reviews as many as its share of the interval allows, the longest unreviewed first.
func (o *Optimizer) scale(round *lastRound, picture *telemetry.Picture, rec *record.Record) {
	s := round.snapshot
	guards := actions.Round{Snapshot: s, Picture: picture, Control: round.config.Control, Now: picture.Time}
	cluster := sync.OnceValue(func() *scheduler.Review { return scheduler.NewReview(s) })
	timeUp := o.options.Now().Add(time.Duration(reviewShare * float64(round.config.Interval)))
	all, order := make(map[string]scaled, len(s.Topologies)), make([]*scheduler.Topology, 0, len(s.Topologies))
	for i := range s.Topologies {
		if t := &s.Topologies[i]; t.Settings.Scaling.Mode != scheduler.Off && o.leading(guards.Now) != nil {
			all[t.ID], order = o.autoscaler.of(t.ID), append(order, t)
		}
	}
	slices.SortStableFunc(order, func(a, b *scheduler.Topology) int { return all[a.ID].reviewed.Compare(all[b.ID].reviewed) })
	var proposals []proposal
	for _, t := range order {
		one := all[t.ID]
		one.watch.Observe(t, picture)
		if unready := unreadyToScale(guards, rec, t, &one.watch); unready != "" {
			one.advice, one.proposals = describeScaling(guards, t, autoscale.Verdict{Reasons: []string{unready}}), nil
		} else if o.options.Now().Before(timeUp) {
			verdict := o.reviewSize(round, guards, rec, t, cluster(), &one.watch)
			one.reviewed, one.advice = guards.Now, describeScaling(guards, t, verdict)
			o.offerResize(guards, t, verdict, &one)
		}
		all[t.ID], proposals = one, append(proposals, one.proposals...)
	}
	o.advised(autoscaling, proposals)
	o.autoscaler.mutex.Lock()
	defer o.autoscaler.mutex.Unlock()
	o.autoscaler.topologies = all
}

func unreadyToScale(guards actions.Round, rec *record.Record, t *scheduler.Topology, w *autoscale.Watch) string {
	if reason := cmp.Or(t.Unmeasurable(), guards.Unready(rec, t)); reason != "" || w.Ready(t) {
		return reason
	}
	return "It has not been measured for long enough at its present size."
}

func (o *Optimizer) reviewSize(
	round *lastRound, guards actions.Round, rec *record.Record, t *scheduler.Topology, cluster *scheduler.Review, w *autoscale.Watch,
) autoscale.Verdict {
	name, scalers := policyOf(guards, t), o.scalers()
	if scalers[name] == nil {
		return autoscale.Verdict{Reasons: []string{fmt.Sprintf("Nothing changes, because its scaling policy is not one of %s.",
			strings.Join(slices.Sorted(maps.Keys(scalers)), ", "))}}
	}
	return w.Review(autoscale.Case{
		Cluster: cluster, Topology: t, Observation: guards.Picture.Of(t.ID, guards.Now).Observation, Nodes: guards.Picture.Nodes,
		State: *cmp.Or(rec.Scaling(t.Name), &record.Scaling{}), Control: &guards.Control, Now: guards.Now,
		Scaler: scalers[name], Round: o.options.Round, NimbusUser: round.nimbusUser,
		Rise: o.outlooks().Inputs[t.ID].Rise(guards.Now.Add(guards.Control.Forecasting.Horizon)),
	})
}

func policyOf(guards actions.Round, t *scheduler.Topology) string {
	return cmp.Or(t.Settings.Scaling.Policy, guards.Control.Scaling.Policy)
}

func (o *Optimizer) scalers() map[string]scheduler.Scaler {
	all := map[string]scheduler.Scaler{}
	if o.options.Scalers != nil {
		maps.Copy(all, o.options.Scalers())
	}
	maps.Copy(all, BuiltInScalers())
	return all
}

func describeScaling(guards actions.Round, t *scheduler.Topology, v autoscale.Verdict) *api.Scaling {
	return &api.Scaling{
		Policy: policyOf(guards, t), Mode: t.Settings.Scaling.Mode, Time: guards.Now, Target: t.Settings.Scaling.Target, Demand: v.Demand,
		Size: t.Size(), Wanted: v.Wanted, Findings: v.Findings, Reasons: slices.Clip(v.Reasons),
	}
}

// offerResize hands a change to the action path, and puts advice that nothing will act on into the history.
func (o *Optimizer) offerResize(guards actions.Round, t *scheduler.Topology, v autoscale.Verdict, one *scaled) {
	if change := v.Change; change != nil {
		one.advice.Reasons = append(one.advice.Reasons, o.orders.propose(guards, t, v.Confirmed, actions.Round.ScalingRefusal,
			func(r actions.Round, rec *record.Record) bool { return r.StartResize(rec, *change) }))
	}
	if one.proposals = nil; v.Confirmed && v.Wanted.Executors != nil && t.Settings.Scaling.Mode == scheduler.Advise {
		one.proposals = []proposal{proposeSize(t, v, guards.Now)}
	}
	onlyAdvice := t.Settings.Scaling.Mode == scheduler.Advise || v.Change == nil
	if v.Confirmed && v.Wanted.Executors != nil && onlyAdvice && guards.Now.Sub(one.journaled) > advicePeriod {
		const event = "advised"
		one.journaled = guards.Now
		o.remember(api.Entry{
			Key: journal.Key(event, t.ID+"/size", guards.Now), Time: guards.Now, Topology: t.Name, TopologyID: t.ID, Event: event,
			Reasons: one.advice.Reasons,
		})
	}
}
