// Package metrics serves the optimizer's state to Prometheus. What is unknown has no sample, never a zero.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
)

const prefix = "stormvane_"

// NewRounds counts how long they take.
func NewRounds() prometheus.Histogram {
	return prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: prefix + "round_seconds", Help: "How long the optimizer took for a round.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
	})
}

// State is what the other metrics are read from, at each scrape.
type State struct {
	Status       api.Status
	Energy       api.Energy
	Measurements *telemetry.Measurements
	Now          time.Time
	StoreWorks   bool
	// Events and Polls are counts, by kind and by result.
	Events, Polls map[string]int64
}

// Handler serves /metrics.
func Handler(rounds prometheus.Histogram, state func() State) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(rounds, collector(state),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	const mostScrapes = 4
	return promhttp.HandlerFor(registry,
		promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: mostScrapes})
}

type collector func() State

// Describe says nothing, which lets Collect send whatever is known at the time.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(into chan<- prometheus.Metric) {
	state := c()
	s := &scrape{into: into, descriptions: map[string]*prometheus.Desc{}}
	s.optimizer(&state)
	// A former leader's topologies would count twice beside the new leader's.
	if state.Status.Leading {
		s.cluster(&state.Status)
		s.energy(&state.Energy)
		for i := range state.Status.Topologies {
			s.topology(&state.Status.Topologies[i],
				state.Measurements.ObservationAt(state.Status.Topologies[i].ID, state.Now))
		}
	}
}

// scrape sends samples.
type scrape struct {
	into         chan<- prometheus.Metric
	descriptions map[string]*prometheus.Desc
}

// labels are names and values in turn.
type labels []string

func (s *scrape) send(kind prometheus.ValueType, name, help string, value float64, l labels) {
	var names, values []string
	for i := 0; i < len(l); i += 2 {
		names, values = append(names, l[i]), append(values, l[i+1])
	}
	if s.descriptions[name] == nil {
		s.descriptions[name] = prometheus.NewDesc(prefix+name, help, names, nil)
	}
	// A name that is not UTF-8 costs only its own sample.
	metric, err := prometheus.NewConstMetric(s.descriptions[name], kind, value, values...)
	if err == nil {
		s.into <- metric
	}
}

func (s *scrape) gauge(name, help string, value float64, l labels) {
	s.send(prometheus.GaugeValue, name, help, value, l)
}

func (s *scrape) counter(name, help string, value int64, l labels) {
	s.send(prometheus.CounterValue, name, help, float64(value), l)
}

func (s *scrape) flag(name, help string, set bool, l labels) {
	if set {
		s.gauge(name, help, 1, l)
	} else {
		s.gauge(name, help, 0, l)
	}
}

// ifKnown multiplies by the scale, since Prometheus wants bytes and seconds.
func (s *scrape) ifKnown(name, help string, value *float64, scale float64, l labels) {
	if value != nil {
		s.gauge(name, help, *value*scale, l)
	}
}
