package world

import (
	"cmp"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// round does the shim's part.
func (w *World) round() error {
	w.topologies = slices.DeleteFunc(w.topologies, func(t *topology) bool { return t.status == nimbusclient.Killed && !w.now.Before(t.removal) })
	if !w.Faults.StaleRecord {
		w.reading = w.record
	}
	request := &exchange.Request{
		Nimbus: nimbusAddress, NimbusUser: Owner, Settings: w.config.Settings,
		Record: w.reading, RecordStale: w.Faults.StaleRecord && !w.Faults.EarlierShim,
		Supervisors: w.listed(), Deadline: w.now.Add(time.Second),
	}
	for _, t := range w.topologies {
		t.beginRebalance()
		request.Topologies = append(request.Topologies, t.view)
	}
	reply, err := w.leader.Plan(pass(w.OnRequest, request))
	if err != nil {
		return err
	}
	pass(w.OnReply, &reply)
	if w.reading == w.record && !w.Faults.LoseWrites {
		w.record = cmp.Or(reply.Record, w.record)
		if reply.Record != "" && !w.Faults.StaleRecord && !w.Faults.Unconfirmed {
			w.reading = w.record
			w.leader.Stored(w.record)
		}
	}
	w.warnings = reply.Warnings
	for i := range reply.Plan.Decisions {
		w.apply(w.topologies[i], &reply.Plan.Decisions[i])
	}
	return nil
}

// beginRebalance hides the assignment for this round.
func (t *topology) beginRebalance() {
	if t.resize == nil {
		return
	}
	for i := range t.Components {
		c := &t.Components[i]
		c.Executors = min(c.Tasks, cmp.Or(t.resize.Executors[c.ID], c.Executors))
	}
	if t.resize.MaxSpoutPending > 0 {
		t.Pending = t.resize.MaxSpoutPending
		for _, p := range t.processes {
			p.outdated = true
		}
	}
	t.Workers, t.resize = cmp.Or(t.resize.Workers, t.Workers), nil
	t.view.Rebalancing, t.view.Previous, t.view.Workers = true, t.view.Workers, nil
	t.describe()
}

// apply keeps the processes whose slot and executors stay the same.
func (w *World) apply(t *topology, d *scheduler.Decision) {
	if !t.view.Rebalancing && len(d.Start)+len(d.Stop) == 0 {
		return
	}
	stopped := func(worker scheduler.Worker) bool {
		return slices.ContainsFunc(d.Stop, func(stop scheduler.Stop) bool { return stop.Slot == worker.Slot })
	}
	t.view.Workers, t.view.Rebalancing = append(slices.DeleteFunc(slices.Clone(t.view.Workers), stopped), d.Start...), false
	if d.Waiting == 0 {
		t.view.Previous = nil
	}
	old, survivors := t.processes, 0
	t.processes = nil
	for _, worker := range t.view.Workers {
		if i := slices.IndexFunc(old, func(p *process) bool { return !p.outdated && p.Same(worker) }); i >= 0 {
			t.processes, survivors = append(t.processes, old[i]), survivors+1
		} else {
			t.processes = append(t.processes, w.start(t, worker))
		}
	}
	if survivors < len(old) {
		t.job.last.Restarts++
	}
	t.warm = false
	t.weigh()
}
