package optimizer

import (
	"errors"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
)

// Collect takes a worker's report, and returns how long the worker should wait before its next.
func (o *Optimizer) Collect(report *exchange.Report) time.Duration {
	now := o.options.Now()
	round := o.leading(now)
	if round == nil {
		// Workers report to every Nimbus, because they do not know which leads.
		o.mutex.Lock()
		defer o.mutex.Unlock()
		o.reports.OnStandby++
		return settings.DefaultControl().Interval
	}
	switch err := o.telemetry.Collect(report, now); {
	case errors.Is(err, telemetry.ErrUnknownTopology):
		o.reject("unknown_topology", err.Error())
	case errors.Is(err, telemetry.ErrUnassigned):
		o.reject("unassigned", err.Error())
	case err != nil:
		o.reject("absurd", fmt.Sprintf("%.60s:%d: %v", report.Host, report.Port, err))
	default:
		o.mutex.Lock()
		defer o.mutex.Unlock()
		o.reports.Accepted++
	}
	return round.config.Interval
}

// Refused counts a worker's connection or request that was turned away.
func (o *Optimizer) Refused(cause string) { o.reject("refused", cause) }

func (o *Optimizer) reject(kind, cause string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.reports.Rejected == nil {
		o.reports.Rejected = map[string]int64{}
	}
	o.reports.Rejected[kind]++
	o.reports.LastRejection = fmt.Sprintf("%.300s", cause)
}
