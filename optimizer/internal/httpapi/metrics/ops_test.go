package metrics

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

// eventful is a cluster of which everything is known, and in which everything happens.
type eventful struct{ collector }

func (eventful) Collect(into chan<- prometheus.Metric) {
	one := new(1.0)
	s, state := &scrape{into: into, descriptions: map[string]*prometheus.Desc{}}, State{Events: map[string]int64{"kept": 1}, Status: api.Status{
		Plugins: []api.Plugin{{}}, Drains: []api.Drain{{}}, Hosts: []api.HostPower{{}}, Actions: []api.Action{{}},
		Nodes: []scheduler.NodeLoad{{Cores: one, UsedCores: one}},
	}}
	s.optimizer(&state)
	s.cluster(&state.Status)
	s.energy(&api.Energy{Nodes: []api.EnergyUse{{Source: api.ModelledEnergy}}})
	s.topology(&api.Topology{Load: &api.Load{}, Restarts: map[string]int{"h": 1}, CrashLoops: []string{"h"}}, &scheduler.Observation{
		Components: []scheduler.ComponentLoad{{Lag: one, Runtime: &scheduler.RuntimeLoad{}}}, Streams: []scheduler.StreamLoad{{RemoteRate: one}},
	})
}

// scraped has the labels of each metric, with those that Prometheus adds.
func scraped(t *testing.T) map[string][]string {
	rounds, registry, response := NewRounds(), prometheus.NewRegistry(), httptest.NewRecorder()
	rounds.Observe(1)
	registry.MustRegister(rounds, eventful{})
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	metrics := map[string][]string{"up": {"job", "instance"}}
	for _, sample := range regexp.MustCompile(`(?m)^(\w+)(\{.*\})? `).FindAllStringSubmatch(response.Body.String(), -1) {
		metrics[sample[1]] = append(captured(`(\w+)="`, sample[2]), "job", "instance")
	}
	return metrics
}

func captured(pattern, text string) (words []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		words = append(words, strings.Split(match[1], ", ")...)
	}
	return words
}

func requireReal(t *testing.T, metrics map[string][]string, query, caption string) {
	names := captured(`\b(stormvane_\w+|up)\b`, query)
	require.NotEmpty(t, names, query)
	for _, name := range names {
		require.Contains(t, metrics, name)
		for _, pattern := range []string{`(\w+)=~?"`, `by \(([^)]+)\)`, `\{\{ ?(?:\$labels\.)?(\w+)`} {
			assert.Subset(t, metrics[name], captured(pattern, query+" "+caption), query)
		}
	}
}

func TestAlertsAndGrafanaUseMetricsAndLabelsThatAreServed(t *testing.T) {
	var alerts struct {
		Groups []struct {
			Rules []struct {
				Expr        string
				Annotations map[string]string
			}
		}
	}
	var grafana struct {
		Templating struct{ List []struct{ Query string } }
		Panels     []struct {
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	read := func(name string) []byte {
		content, err := os.ReadFile("../../../../ops/" + name)
		require.NoError(t, err)
		return content
	}
	require.NoError(t, yaml.Unmarshal(read("prometheus-alerts.yml"), &alerts))
	require.NoError(t, json.Unmarshal(read("grafana-dashboard.json"), &grafana))
	require.NotEmpty(t, alerts.Groups[0].Rules)
	require.NotEmpty(t, grafana.Panels)
	metrics := scraped(t)
	for _, rule := range alerts.Groups[0].Rules {
		requireReal(t, metrics, rule.Expr, rule.Annotations["summary"])
	}
	for _, variable := range grafana.Templating.List[1:] {
		requireReal(t, metrics, variable.Query, "")
	}
	for _, panel := range grafana.Panels {
		for _, target := range panel.Targets {
			requireReal(t, metrics, target.Expr, target.LegendFormat)
		}
	}
}
