package telemetry

import (
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// Nimbus counts uptime in whole seconds, which makes a shorter window too coarse.
	shortestNimbusWindow = 10 * time.Second
	// lingers is how long a moved executor may still show the last heartbeat of its earlier worker.
	lingers = 2 * time.Minute
	// young is an uptime that a healthy worker is past by its second heartbeat.
	young = 30 * time.Second
)

// CollectFromNimbus takes what Nimbus has on a topology's executors.
func (t *Telemetry) CollectFromNimbus(topologyID string, counters []nimbusclient.Counters, now time.Time) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, r := range asReports(topologyID, counters) {
		tracked, w, err := t.sender(r)
		if err != nil {
			continue
		}
		if since := now.Sub(w.assigned); since < lingers && r.Uptime > since+time.Second {
			continue
		}
		if w.polled = now; r.Uptime >= young {
			w.youngSince = time.Time{}
		} else if w.youngSince.IsZero() {
			w.youngSince = now
		}
		// Where the plugin reports, it has counted the restart.
		if w.nimbus.add(r, now, shortestNimbusWindow, t.staleAfter(scheduler.FromNimbus)) && w.plugin.last == nil {
			tracked.restarts.add(w.host, now)
		}
	}
}

// asReports gives Nimbus's counters the form of the plugin's, one for each worker.
func asReports(topologyID string, counters []nimbusclient.Counters) (reports []*exchange.Report) {
	type address struct {
		host string
		port int
	}
	byAddress := map[address]*exchange.Report{}
	for _, c := range counters {
		r := byAddress[address{c.Host, c.Port}]
		if r == nil {
			r = &exchange.Report{Topology: topologyID, Host: c.Host, Port: c.Port, Uptime: c.Uptime}
			byAddress[address{c.Host, c.Port}], reports = r, append(reports, r)
		}
		e := exchange.ExecutorCounts{
			Executor: scheduler.Executor{FirstTask: c.FirstTask, LastTask: c.LastTask},
			Executed: c.Executed, Acked: c.Acked, Failed: c.Failed, Timed: c.Executed, TimedMillis: int64(c.LatencyMillis),
		}
		if c.Executed == 0 {
			e.Timed = c.Acked
		}
		for id, emitted := range c.Emitted {
			if !scheduler.IsStormsStream(id) {
				e.Emitted += emitted
			}
			s := streamIn(r, c.Component, id)
			if s == nil {
				r.Streams = append(r.Streams, exchange.StreamCounts{Component: c.Component, ID: id})
				s = &r.Streams[len(r.Streams)-1]
			}
			s.Emitted, s.Transferred = s.Emitted+emitted, s.Transferred+c.Transferred[id]
		}
		r.Executors, r.Uptime = append(r.Executors, e), min(r.Uptime, c.Uptime)
	}
	return reports
}

func streamIn(r *exchange.Report, component, id string) *exchange.StreamCounts {
	for i := range r.Streams {
		if s := &r.Streams[i]; s.ID == id && s.Component == component {
			return s
		}
	}
	return nil
}
